#include "encode/jpeg_tables.h"

#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h>

enum { START_OF_FRAME = 0xc0, START_OF_SCAN = 0xda };

int jpeg_mcu_side(bool full_chroma)
{
    return full_chroma ? 8 : 16;
}

int jpeg_mcu_blocks(bool full_chroma)
{
    return full_chroma ? 3 : 6;
}

/* Huffman codes count upwards, from the shortest. A DC symbol is a size with no run. */
static void fill_codes(unsigned *codes, const JHUFF_TBL *table)
{
    const UINT8 *symbol = table->huffval;
    for (unsigned length = 1, code = 0; length <= 16; length++, code <<= 1)
        for (int i = 0; i < table->bits[length]; i++, code++, symbol++) {
            unsigned run = *symbol >> 4, size = *symbol & 15;
            codes[run * JPEG_AC_SIZES + size] = code << size << JPEG_LENGTH_BITS | (length + size);
        }
}

/* What the kernel's transform multiplies a frequency by, along one axis. */
static double transform_gain(int frequency)
{
    return frequency == 0 ? sqrt(8) : 4 * cos(frequency * M_PI / 16);
}

static void fill_scales(float *scales, const JQUANT_TBL *steps, double sample_gain)
{
    static const unsigned char zigzag[64] = JPEG_ZIGZAG;
    for (int place = 0; place < 64; place++) {
        int at = zigzag[place];
        double gain = sample_gain * transform_gain(at / 8) * transform_gain(at % 8);
        scales[place] = (float)(1 / (gain * steps->quantval[at]));
    }
}

/* A value's bits, and as many again for its code. */
static double noise_bytes(const JQUANT_TBL *steps, double deviation)
{
    double bits = 0;
    for (int i = 0; i < 64; i++)
        bits += 1 + 2 * log2(1 + deviation / steps->quantval[i]);
    return bits / 8;
}

static void copy_header(struct jpeg_tables *tables, const unsigned char *file)
{
    int at = 2, marker;
    do {
        marker = file[at + 1];
        if (marker == START_OF_FRAME)
            tables->dimensions_at = at + 5;
        at += 2 + (file[at + 2] << 8 | file[at + 3]);
    } while (marker != START_OF_SCAN);
    tables->header_size = at;
    memcpy(tables->header, file, at);
}

/* Has libjpeg write a file of one pixel, for its header. */
static void write_header(struct jpeg_tables *tables, struct jpeg_compress_struct *jpeg)
{
    unsigned char *file = NULL, pixel[3] = {0};
    unsigned long size = 0;
    jpeg_mem_dest(jpeg, &file, &size);
    jpeg_start_compress(jpeg, TRUE);
    jpeg_write_scanlines(jpeg, (JSAMPROW[]){pixel}, 1);
    jpeg_finish_compress(jpeg);
    copy_header(tables, file);
    free(file);
}

size_t jpeg_tables_build(struct jpeg_tables *tables, int quality, bool full_chroma)
{
    struct jpeg_error_mgr errors; /* only a small allocation can fail, which ends the program */
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&jpeg);
    jpeg.image_width = jpeg.image_height = 1;
    jpeg.input_components = 3;
    jpeg.in_color_space = JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, quality, TRUE);
    jpeg.comp_info->h_samp_factor = jpeg.comp_info->v_samp_factor = jpeg_mcu_side(full_chroma) / 8;
    jpeg.restart_interval = JPEG_SEGMENT_BLOCKS / jpeg_mcu_blocks(full_chroma);

    *tables = (struct jpeg_tables){0};
    write_header(tables, &jpeg);
    for (int i = 0; i < 2; i++) {
        struct jpeg_coding *coding = &tables->codings[i];
        fill_scales(coding->scales, jpeg.quant_tbl_ptrs[i],
                    i == 0 || full_chroma ? JPEG_SAMPLE_GAIN : JPEG_HALVED_CHROMA_GAIN);
        fill_codes(coding->dc_codes, jpeg.dc_huff_tbl_ptrs[i]);
        fill_codes(coding->ac_codes, jpeg.ac_huff_tbl_ptrs[i]);
    }
    double bytes = (jpeg_mcu_blocks(full_chroma) - 2) * noise_bytes(jpeg.quant_tbl_ptrs[0], 50) +
                   2 * noise_bytes(jpeg.quant_tbl_ptrs[1], full_chroma ? 50 : 25);
    jpeg_destroy_compress(&jpeg);
    return (size_t)bytes + 1;
}
