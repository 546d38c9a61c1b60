/* Mesh files as programs save them, and the cutting of faces into triangles. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "data/geometry.h"
#include "kernels/vertex_array.h"
#include "sources/meshes/meshes.h"
#include "support.h"

#define PLY "ply\nformat ascii 1.0\n"
#define XYZ "property float x\nproperty float y\nproperty float z\n"
#define RGB(type) "property " type " red\nproperty " type " green\nproperty " type " blue\n"
#define CORNERS "property list uchar int vertex_indices\n"
#define SQUARE "0 0 0\n1 0 0\n1 1 0\n0 1 0\n"
#define OBJ_SQUARE "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
#define FACET(a, b, c)                                                                             \
    "facet normal 0 0 0\nouter loop\nvertex " a "\nvertex " b "\nvertex " c "\nendloop\nendfacet"  \
    "\n"
#define STL_SQUARE FACET("0 0 0", "1 0 0", "1 1 0") FACET("0 0 0", "1 1 0", "0 1 0")

/* The file that was read last. */
static struct decoded file;

static int release_file(UNUSED void **state)
{
    decoded_release(&file);
    return 0;
}

static bool try_bytes(const char *path, const void *bytes, size_t size, struct error *error)
{
    decoded_release(&file);
    struct blob *blob = blob_wrap((void *)bytes, size, NULL, NULL);
    bool ok = mesh_decode(blob, path, &file, error);
    blob_unref(blob);
    return ok;
}

static void read_bytes(const char *path, const void *bytes, size_t size)
{
    struct error error;
    assert_ok(try_bytes(path, bytes, size, &error), error);
}

static void read_text(const char *path, const char *text)
{
    read_bytes(path, text, strlen(text));
}

static double at(const struct array *array, int row, int column)
{
    assert_non_null(array);
    struct vertex_array view = geometry_view(array);
    return vertex_array_at(&view, row, column);
}

static double attribute(const char *name, int row, int column)
{
    return at(geometry_attribute(file.geometry, name), row, column);
}

static int corner(int face, int i)
{
    return (int)at(&file.geometry->corners, face, i);
}

static void assert_colour(int row, int red, int green, int blue)
{
    assert_int_equal(attribute(ATTRIBUTE_COLOUR, row, 0), red);
    assert_int_equal(attribute(ATTRIBUTE_COLOUR, row, 1), green);
    assert_int_equal(attribute(ATTRIBUTE_COLOUR, row, 2), blue);
}

/* Seen along the axis `normal`, no triangle is turned over, and together they have that area. */
static void assert_area_along(int normal, double expected)
{
    double sum = 0;
    for (int face = 0; face < file.geometry->face_count; face++) {
        double p[3][2];
        for (int i = 0; i < 6; i++)
            p[i / 2][i % 2] =
                at(&file.geometry->positions, corner(face, i / 2), (normal + 1 + i % 2) % 3);
        double area = ((p[1][0] - p[0][0]) * (p[2][1] - p[0][1]) -
                       (p[1][1] - p[0][1]) * (p[2][0] - p[0][0])) /
                      2;
        assert_true(area * expected >= 0);
        sum += area;
    }
    assert_true(fabs(sum - expected) <= 1e-9 * fabs(expected));
}

static void every_way_to_save_a_square_gives_the_square(UNUSED void **state)
{
    static const char *const files[][2] = {
        {"a.obj", OBJ_SQUARE "f 1 2 3 4"},
        {"a.OBJ", "\xef\xbb\xbf# C:\\\r\nv 0 0 0\r\nv\t1 0 0 1.0\r\nv 1 1 0\r\n v 0 1 0 # last\r\n"
                  "o two words\r\ng f 1\r\ns off\r\nf 1/1 2/2 3/3 4/4 \r\n"},
        {"a.obj", OBJ_SQUARE "vn 0 0 1\nf -4//-1 -3//1 -2/7/1\nf 1// 3// 4//\nf 1 2\n"},
        {"a.obj", "f 1 2 \\\n3 4\rv 0 0 0\rv 1,0 0 0\rv 1e0 \\\r\n+1. 0\rv -0 1 0\r"},
        {"a.stl", "solid\n" STL_SQUARE "endsolid\n"},
        {"a.STL",
         " SOLID normal part\r\nFACET NORMAL -1.#IND nan 0\r\nOUTER LOOP\r\nVERTEX -0 0 0\r\n"
         "VERTEX 1,0E+000 0 0\r\nVERTEX 1 1 0\r\nENDLOOP\r\nENDFACET\r\nENDSOLID\r\n"
         "solid loop\n" FACET("0 0 0", "1 1 0", "0 1 0") "endsolid loop"},
        {"a.ply",
         PLY "element face 1\n" CORNERS "element vertex 4\n" XYZ "end_header\n4 0 1 2 3\n" SQUARE},
        {"a.ply", PLY "element vertex 4\n" XYZ "element tristrips 1\n" CORNERS "end_header\n" SQUARE
                      "5 0 1 3 2 -1\n"},
        {"a.ply", PLY "element vertex 4\n" XYZ "element tristrips 2\n" CORNERS "end_header\n" SQUARE
                      "6 0 1 2 -1 3 1\n3 0 2 3\n"},
    };
    for (int i = 0; i < COUNT_OF(files); i++) {
        read_text(files[i][0], files[i][1]);
        assert_int_equal(file.geometry->count, 4);
        assert_int_equal(file.geometry->face_count, 2);
        assert_area_along(2, 1);
        assert_string_equal(file.notice, "");
    }
}

static void a_bad_file_is_refused_with_its_cause(UNUSED void **state)
{
    static const char *const files[][3] = {
        {"a.obj", OBJ_SQUARE "f 1 2 5\nf 1 2 3\n",
         "line 5: it uses vertex 5, and the file has only 4"},
        {"a.obj", OBJ_SQUARE "f 0 1 2\n", "line 5: there is no vertex 0"},
        {"a.obj", OBJ_SQUARE "l 1 -5\n", "there is no vertex -5"},
        {"a.obj", OBJ_SQUARE "f 1 2 99999999999999999999\n", "there is no vertex"},
        {"a.obj", OBJ_SQUARE "f 1 2 x\n", "found \"x\""},
        {"a.obj", "v 0 0 0\nv 1 2\nv 0 0 0\n", "line 2 is truncated"},
        {"a.obj", "v 1,2,3 0 0\n", "found \"1,2,3\""},
        {"a.obj", "# nothing\n", "no vertices"},
        {"a.obj", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
        {"a.stl", "solid\nendsolid\n", "no vertices"},
        {"a.stl", "solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nver", "truncated"},
        {"a.stl", "solid\n" FACET("0 0 0", "1 0", "1 1 0"), "line 6: expected a number"},
        {"a.stl", "<html>", "HTML"},
        {"a.stl", "", "empty"},
        {"a.ply",
         PLY "element vertex 4\n" XYZ "element face 2\n" CORNERS "end_header\n" SQUARE
             "3 0 1 2 0.5\n3 0 2 3 0.5\n",
         "line 14 has other numbers"},
        {"a.ply",
         PLY "element vertex 4\n" XYZ "element tristrips 1\n" CORNERS "end_header\n" SQUARE
             "3 0 1 -2\n",
         "uses vertex -2"},
        {"a.ply",
         PLY "element chunk 0\nelement vertex 0\nproperty uint packed_position\nend_header\n",
         "compressed Gaussian splats"},
    };
    for (int i = 0; i < COUNT_OF(files); i++) {
        struct error error;
        assert_false(try_bytes(files[i][0], files[i][1], strlen(files[i][1]), &error));
        assert_error_says(&error, files[i][2]);
    }
}

static void colours_are_right_on_any_scale(UNUSED void **state)
{
#define POINT(properties, row) PLY "element vertex 1\n" XYZ properties "end_header\n0 0 0 " row "\n"
    static const char *const files[][2] = {
        {"a.ply", POINT(RGB("uchar"), "200 100 30")},
        {"a.ply", POINT(RGB("ushort"), "200 100 30")},
        {"a.ply", POINT(RGB("ushort"), "51400 25700 7710")},
        {"a.ply", POINT(RGB("float"), "200 100 30")},
        {"a.ply", POINT(RGB("double"), "0.7843 0.3922 0.1176")},
        {"a.ply", POINT("property float f_dc_0\nproperty float f_dc_1\nproperty float f_dc_2\n",
                        "1.0079 -0.3823 -1.3554")},
        {"a.obj", "v 0 0 0 0.7843 0.3922 0.1176\n"},
        {"a.obj", "v 0 0 0 200 100 30 255\nv 1 1 1\n"},
    };
    for (int i = 0; i < COUNT_OF(files); i++) {
        read_text(files[i][0], files[i][1]);
        assert_colour(0, 200, 100, 30);
        assert_int_equal(strstr(file.notice, "Gaussian splats") != NULL, i == 5);
    }
    read_text("a.ply", POINT(RGB("float"), "1.02 0.2 -0.01"));
    assert_colour(0, 255, 51, 0);
    read_text("a.ply", POINT(RGB("uchar"), "1 0 1"));
    assert_colour(0, 1, 0, 1);
}

static void every_property_is_kept_exactly(UNUSED void **state)
{
    static const char big_endian[] =
        "ply\nformat binary_big_endian 1.0\nelement vertex 1\nproperty char x\nproperty char y\n"
        "property char z\nproperty uint id\nproperty short color\nproperty double time(s)\n"
        "end_header\n\1\2\xfd\1\0\0\1\xff\xfe\x3f\xf0\0\0\0\0\0\1";
    read_bytes("a.ply", big_endian, sizeof big_endian - 1);
    assert_true(at(&file.geometry->positions, 0, 2) == -3);
    assert_true(attribute("id", 0, 0) == (1 << 24) + 1);
    assert_true(attribute("vertex_color", 0, 0) == -2);
    assert_true(at(&file.geometry->attributes[2].values, 0, 0) == nextafter(1, 2));
    assert_true(name_is_valid(file.geometry->attributes[2].name));
}

static void triangles_take_the_properties_of_their_faces(UNUSED void **state)
{
    read_text("a.ply", PLY "element vertex 4\n" XYZ "element face 3\n" CORNERS RGB(
                           "uchar") "property int part\nend_header\n" SQUARE
                                    "2 0 1 9 9 9 5\n4 0 1 2 3 200 100 30 6\n3 0 1 2 1 2 3 7\n");
    assert_int_equal(file.geometry->face_count, 3);
    assert_true(file.geometry->attributes[0].is_of_faces);
    assert_colour(1, 200, 100, 30);
    assert_colour(2, 1, 2, 3);
    for (int i = 0; i < 3; i++) {
        assert_int_equal(attribute("part", i, 0), 6 + i / 2);
        assert_int_equal(at(&file.geometry->face_numbers, i, 0), 1 + i / 2);
    }
}

static void lines_are_segments(UNUSED void **state)
{
    static const char *const files[][2] = {
        {"a.obj", OBJ_SQUARE "l 1 2/1 4\n"},
        {"a.ply", PLY "element vertex 4\n" XYZ "element edge 2\nproperty int vertex1\n"
                      "property int vertex2\nend_header\n" SQUARE "0 1\n1 3\n"},
    };
    for (int i = 0; i < COUNT_OF(files); i++) {
        read_text(files[i][0], files[i][1]);
        assert_int_equal(file.geometry->corner_count, 2);
        assert_memory_equal(file.geometry->corners.data, ((uint32_t[]){0, 1, 1, 3}), 16);
    }
}

static void a_crease_keeps_both_normals(UNUSED void **state)
{
    read_text("a.obj", "v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 1\nv 0 0 1 1 1 1\n"
                       "vn 0 0 1\nvn 0 1 0\nvn 0 0 1\n"
                       "f 1//1 2//1 3//1\nf 2//2 1//2 4//2\nf 1//3 2//3 3//3\n");
    assert_int_equal(file.geometry->count, 6);
    for (int i = 0; i < 9; i++)
        assert_true(attribute(ATTRIBUTE_NORMAL, corner(i / 3, i % 3), 1) == (i / 3 == 1));
    assert_true(at(&file.geometry->positions, corner(1, 0), 0) == 1);
    assert_colour(corner(1, 0), 0, 255, 0);
}

static void materials_colour_their_faces(UNUSED void **state)
{
    char folder[] = "/tmp/farglass-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    char *library = text_format("%s/my parts.mtl", folder), *path = text_format("%s/a.obj", folder);
    static const char materials[] = "newmtl Material #1\r\n\tKd 0.7843 0.3922 0.1176\r\n"
                                    "newmtl Material #2\r\nKd 0 0 0\r\nmap_Kd wood.png\r\n";
    static const char mesh[] = "mtllib C:\\Users\\my parts.mtl\n" OBJ_SQUARE
                               "usemtl Material #2\nf 1 2 3\nusemtl Material #1 \nf 1 3 4\n";
    struct error error;
    assert_ok(file_write(library, materials, strlen(materials), &error), error);
    read_text(path, mesh);
    assert_colour(0, 204, 204, 204);
    assert_colour(1, 200, 100, 30);
    assert_string_equal(file.notice, "textures are not drawn");

    assert_int_equal(unlink(library), 0);
    assert_int_equal(rmdir(folder), 0);
    read_text(path, mesh);
    assert_null(geometry_attribute(file.geometry, ATTRIBUTE_COLOUR));
    assert_non_null(strstr(file.notice, "my parts.mtl"));
    free(library);
    free(path);
}

struct __attribute__((packed)) binary_stl {
    char title[80];
    uint32_t count;
    struct __attribute__((packed)) {
        float normal[3], vertices[9];
        uint16_t bits;
    } triangles[2];
    char padding[7];
};

static void binary_stl_is_told_from_text_and_has_two_kinds_of_colour(UNUSED void **state)
{
    struct binary_stl stl = {"solid, though it is binary", 2,
                             .triangles = {{.vertices = {0, 0, 0, 1, 0, 0, 1, 1, 0}, 0x2020},
                                           {.vertices = {-0.0f, 0, 0, 1, 1, 0, 0, 1, 0}, 0x2020}}};
    const size_t size = sizeof stl - sizeof stl.padding;
    read_bytes("a.stl", &stl, sizeof stl);
    assert_int_equal(file.geometry->count, 4);
    assert_area_along(2, 1);
    assert_null(geometry_attribute(file.geometry, ATTRIBUTE_COLOUR));

    struct error error;
    assert_false(try_bytes("a.stl", &stl, size - 1, &error));
    assert_error_says(&error, "truncated");

    stl.count = 0;
    stl.triangles[0].bits = 0x801f;
    stl.triangles[1].bits = 0x001f;
    read_bytes("a.stl", &stl, size);
    assert_colour(0, 0, 0, 255);
    assert_colour(1, 204, 204, 204);

    memcpy(stl.title, "COLOR=\xc8\x64\x1e\xff", 10);
    read_bytes("a.stl", &stl, size);
    assert_colour(0, 200, 100, 30);
    assert_colour(1, 255, 0, 0);
}

/* Reads one face in the plane across `normal`, far from the origin, and checks it against the
 * shoelace formula. */
static void check_face(const int (*points)[2], int count, int normal, int start, int direction)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    double area = 0;
    for (int i = 0; i < count; i++) {
        const int *a = points[i], *b = points[(i + 1) % count];
        int p[3] = {5000000, 5000000, 5000000};
        p[(normal + 1) % 3] += a[0], p[(normal + 2) % 3] += a[1];
        fprintf(out, "v %d %d %d\n", p[0], p[1], p[2]);
        area += ((double)a[0] * b[1] - (double)a[1] * b[0]) / 2;
    }
    fputs("f", out);
    for (int i = 0; i < count; i++)
        fprintf(out, " %d", 1 + (count + start + direction * i) % count);
    fclose(out);
    read_text("a.obj", text);
    free(text);
    assert_int_equal(file.geometry->face_count, count - 2);
    assert_area_along(normal, direction * area);
}

static void concave_faces_are_filled_exactly(UNUSED void **state)
{
    static const int with_hole[][2] = {{0, 0}, {4, 0}, {4, 4}, {0, 4}, {0, 0},
                                       {1, 1}, {1, 3}, {3, 3}, {3, 1}, {1, 1}};
    for (int start = 0; start < 20; start++)
        check_face(with_hole, COUNT_OF(with_hole), start % 3, start / 2, start % 2 ? 1 : -1);

    /* Two ragged edges on a coarse grid, so that many corners lie in line. */
    uint32_t seed = 1;
    for (int trial = 0; trial < 600; trial++) {
        int points[60][2], half = 2 + (int)(test_random(&seed) % 29);
        for (int i = 0; i < half; i++) {
            int *low = points[i], *high = points[2 * half - 1 - i];
            low[0] = high[0] = i;
            low[1] = (int)(test_random(&seed) % 6);
            high[1] = low[1] + 1 + (int)(test_random(&seed) % 3);
        }
        check_face(points, 2 * half, trial % 3, (int)(test_random(&seed) % 4), trial % 2 ? 1 : -1);
    }
}

static void faces_with_very_many_corners_are_filled_exactly(UNUSED void **state)
{
    enum { COUNT = 60000, HALF = COUNT / 2 };
    static int points[COUNT][2];
    uint32_t seed = 2;

    /* A star with spikes of all lengths. */
    for (int i = 0; i < COUNT; i++) {
        double radius = 2e6 + test_random(&seed) % 2000000, angle = 2 * M_PI * i / COUNT;
        points[i][0] = (int)(radius * cos(angle)), points[i][1] = (int)(radius * sin(angle));
    }
    check_face(points, COUNT, 2, 0, 1);

    /* A thin spiral, which has ears only at its two ends. */
    for (int i = 0; i < COUNT; i++) {
        int step = i < HALF ? i : COUNT - 1 - i;
        double radius = 1e6 + 100 * step + (i < HALF ? 20 : 0), angle = step * 0.05;
        points[i][0] = (int)(radius * cos(angle)), points[i][1] = (int)(radius * sin(angle));
    }
    check_face(points, COUNT, 0, 7, -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_to_save_a_square_gives_the_square),
        cmocka_unit_test(a_bad_file_is_refused_with_its_cause),
        cmocka_unit_test(colours_are_right_on_any_scale),
        cmocka_unit_test(every_property_is_kept_exactly),
        cmocka_unit_test(triangles_take_the_properties_of_their_faces),
        cmocka_unit_test(lines_are_segments),
        cmocka_unit_test(a_crease_keeps_both_normals),
        cmocka_unit_test(materials_colour_their_faces),
        cmocka_unit_test(binary_stl_is_told_from_text_and_has_two_kinds_of_colour),
        cmocka_unit_test(concave_faces_are_filled_exactly),
        cmocka_unit_test(faces_with_very_many_corners_are_filled_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, release_file);
}
