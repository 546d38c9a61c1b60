#include "net/page.h"

#include <string.h>
#include <zlib.h>

#include "base/embedded.h"
#include "base/file.h"
#include "base/memory.h"
#include "net/page_join.h"

/* What index.html calls the folder. The real one has a checksum in place of the zeros. */
#define FOLDER "page-00000000/"
#define FOLDER_PREFIX "page-"

#define KEEP "Cache-Control: max-age=31536000, immutable\r\n"

enum { GZIP_WINDOW = 15 + 16, GZIP_MEMORY = 8, GZIP_LEVEL = 4 };
enum { FOLDER_LENGTH = sizeof FOLDER - 1 };

static const char *const types[][2] = {
    {".html", "text/html; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".svg", "image/svg+xml"},
};

/* Each is made when it is first asked for, and kept. */
static struct joined {
    const char *path;
    struct blob *(*join)(struct error *error);
    struct blob *plain, *gzipped;
} joined_files[] = {{.path = "/joined/page.js", .join = page_join_scripts},
                    {.path = "/joined/page.css", .join = page_join_styles}};

static const char *own_folder(void)
{
    static char folder[sizeof FOLDER];
    if (folder[0])
        return folder;
    unsigned long sum = 0;
    for (const struct embedded *file = embedded_files; file->name; file++)
        if (text_starts_with(file->name, "web/"))
            sum = crc32(sum, (const Bytef *)file->data, (uInt)(file->end - file->data));
    text_print(folder, sizeof folder, FOLDER_PREFIX "%08lx/", sum);
    return folder;
}

static struct blob *write_index(const struct embedded *file)
{
    char *text = text_format("%s", file->data);
    for (char *at = text; (at = strstr(at, FOLDER)); at += FOLDER_LENGTH)
        memcpy(at, own_folder(), FOLDER_LENGTH);
    return blob_wrap(text, (size_t)(file->end - file->data), free, text);
}

static const char *type_of(const char *name)
{
    for (int i = 0; i < COUNT_OF(types); i++)
        if (path_has_extension(name, types[i][0]))
            return types[i][1];
    return NULL;
}

static void send_file(struct exchange *exchange, const char *path, struct blob *body,
                      const char *headers)
{
    respond_head(exchange, HTTP_STATUS_OK, type_of(path), (long long)body->size, headers);
    if (!exchange->is_head)
        send_queue_add(&exchange->connection->send_queue, body);
}

/* NULL if it fails. */
static struct blob *gzip(const struct blob *plain)
{
    z_stream stream = {.next_in = plain->data, .avail_in = (uInt)plain->size};
    if (deflateInit2(&stream, GZIP_LEVEL, Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY, 0) != Z_OK)
        return NULL;
    stream.avail_out = (uInt)deflateBound(&stream, plain->size);
    uint8_t *bytes = stream.next_out = memory_zeroed(stream.avail_out, 1);
    bool ok = deflate(&stream, Z_FINISH) == Z_STREAM_END;
    deflateEnd(&stream);
    if (ok)
        return blob_wrap(bytes, stream.total_out, free, bytes);
    free(bytes);
    return NULL;
}

static bool accepts_gzip(struct lws *wsi)
{
    char accepted[256];
    return lws_hdr_copy(wsi, accepted, sizeof accepted, WSI_TOKEN_HTTP_ACCEPT_ENCODING) > 0 &&
           strstr(accepted, "gzip") && !strstr(accepted, "gzip;");
}

static void serve_joined(struct exchange *exchange, struct joined *file, const char *caching)
{
    struct error error;
    if (!file->plain && (file->plain = file->join(&error)))
        file->gzipped = gzip(file->plain);
    if (!file->plain) {
        respond_error(exchange, &error);
        return;
    }
    bool is_gzipped = file->gzipped && accepts_gzip(exchange->connection->wsi);
    char *headers = text_format("%s%sVary: Accept-Encoding\r\n", caching,
                                is_gzipped ? "Content-Encoding: gzip\r\n" : "");
    send_file(exchange, file->path, is_gzipped ? file->gzipped : file->plain, headers);
    free(headers);
}

static bool serve_embedded(struct exchange *exchange, const char *path, const char *caching)
{
    char *name = text_format("web%s", path);
    const struct embedded *file = embedded_find(name);
    free(name);
    if (!file || !type_of(path))
        return false;
    struct blob *body = path_has_extension(path, ".html")
                            ? write_index(file)
                            : blob_wrap((void *)file->data, file->end - file->data, NULL, NULL);
    send_file(exchange, path, body, caching);
    blob_unref(body);
    return true;
}

/* A page that was opened before an upgrade asks in another build's folder. It gets today's files,
 * which must not be kept under that name. */
bool page_serve(struct exchange *exchange, const char *path)
{
    if (strcmp(path, "/") == 0)
        return serve_embedded(exchange, "/index.html", "");
    const char *caching = "";
    if (text_starts_with(path, "/" FOLDER_PREFIX) &&
        strchr(path + 1, '/') == path + FOLDER_LENGTH) {
        caching = text_starts_with(path + 1, own_folder()) ? KEEP : "";
        path += FOLDER_LENGTH;
    }
    for (int i = 0; i < COUNT_OF(joined_files); i++)
        if (strcmp(path, joined_files[i].path) == 0) {
            serve_joined(exchange, &joined_files[i], caching);
            return true;
        }
    return serve_embedded(exchange, path, caching);
}
