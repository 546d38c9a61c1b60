#include "frame.h"

#include <string.h>

static void put(uint8_t **at, uint64_t value, int size)
{
    for (int i = 0; i < size; i++)
        *(*at)++ = (uint8_t)(value >> 8 * i);
}

static uint64_t get(const uint8_t **at, int size)
{
    uint64_t value = 0;
    for (int i = 0; i < size; i++)
        value |= (uint64_t)(*at)[i] << 8 * i;
    *at += size;
    return value;
}

void frame_write_header(uint8_t to[FRAME_HEADER_SIZE], const struct frame_header *header)
{
    uint32_t shown[4];
    memcpy(shown, header->shown, sizeof shown);
    put(&to, FRAME_HEADER_SIZE, 2);
    put(&to, header->codec, 1);
    put(&to, header->flags, 1);
    put(&to, header->number, 4);
    put(&to, header->revision, 4);
    put(&to, header->width, 2);
    put(&to, header->height, 2);
    put(&to, header->rendered_at, 8);
    for (int i = 0; i < 4; i++)
        put(&to, shown[i], 4);
    put(&to, header->part_count, 4);
}

void frame_write_part(uint8_t to[FRAME_PART_HEADER_SIZE], const struct frame_part *part)
{
    put(&to, part->x, 2);
    put(&to, part->y, 2);
    put(&to, part->width, 2);
    put(&to, part->height, 2);
    put(&to, part->length, 4);
}

void frame_write_annotation(uint8_t to[FRAME_ANNOTATION_HEADER_SIZE],
                            const struct frame_annotation *annotation)
{
    put(&to, annotation->size, 4);
    put(&to, annotation->offset, 4);
    put(&to, annotation->length, 4);
    put(&to, annotation->name_length, 1);
}

const uint8_t *frame_read_part(const uint8_t *from, struct frame_part *part)
{
    part->x = get(&from, 2);
    part->y = get(&from, 2);
    part->width = get(&from, 2);
    part->height = get(&from, 2);
    part->length = get(&from, 4);
    return from;
}

static bool parts_are_sound(const struct frame_header *header, const uint8_t *at,
                            const uint8_t *end)
{
    for (uint32_t i = 0; i < header->part_count; i++) {
        if (end - at < FRAME_PART_HEADER_SIZE)
            return false;
        struct frame_part part;
        at = frame_read_part(at, &part);
        if ((size_t)(end - at) < part.length || part.x + part.width > header->width ||
            part.y + part.height > header->height)
            return false;
        at += part.length;
    }
    return true;
}

const uint8_t *frame_read_header(const uint8_t *message, size_t size, struct frame_header *header)
{
    if (size < FRAME_HEADER_SIZE)
        return NULL;
    const uint8_t *at = message;
    size_t header_size = get(&at, 2);
    header->codec = get(&at, 1);
    header->flags = get(&at, 1);
    header->number = get(&at, 4);
    header->revision = get(&at, 4);
    header->width = get(&at, 2);
    header->height = get(&at, 2);
    header->rendered_at = get(&at, 8);
    uint32_t shown[4];
    for (int i = 0; i < 4; i++)
        shown[i] = get(&at, 4);
    memcpy(header->shown, shown, sizeof shown);
    header->part_count = get(&at, 4);

    if (header_size < FRAME_HEADER_SIZE || header_size > size || header->codec < FRAME_JPEG ||
        header->codec > FRAME_H264)
        return NULL;
    const uint8_t *parts = message + header_size;
    return parts_are_sound(header, parts, message + size) ? parts : NULL;
}
