#include "sources/scanner.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct scanner scanner_start(const struct blob *file)
{
    struct scanner scanner = {file->data, file->data, file->data + file->size, false};
    scanner_take(&scanner, "\xef\xbb\xbf");
    return scanner;
}

size_t scanner_left(const struct scanner *scanner)
{
    return scanner->end - scanner->at;
}

size_t scanner_line_number(const struct scanner *scanner)
{
    size_t line = 1;
    for (const uint8_t *at = scanner->start; at < scanner->at; at++)
        line += *at == '\n';
    return line;
}

bool scanner_take(struct scanner *scanner, const char *text)
{
    size_t length = strlen(text);
    if (scanner_left(scanner) < length || memcmp(scanner->at, text, length) != 0)
        return false;
    scanner->at += length;
    return true;
}

static bool is_at_comment(const struct scanner *scanner)
{
    return scanner->has_comments && *scanner->at == '#';
}

void scanner_skip(struct scanner *scanner)
{
    while (scanner->at < scanner->end) {
        if (is_at_comment(scanner))
            scanner_line(scanner);
        else if (isspace(*scanner->at))
            scanner->at++;
        else
            break;
    }
}

struct scanner scanner_line(struct scanner *scanner)
{
    struct scanner line = *scanner;
    while (scanner->at < scanner->end && *scanner->at != '\n' && *scanner->at != '\r')
        scanner->at++;
    line.end = scanner->at;
    scanner_take(scanner, "\r");
    scanner_take(scanner, "\n");
    return line;
}

bool scanner_word(struct scanner *scanner, char word[WORD_SIZE])
{
    scanner_skip(scanner);
    int length = 0;
    for (; scanner->at < scanner->end; scanner->at++) {
        if (isspace(*scanner->at) || is_at_comment(scanner))
            break;
        if (length < WORD_SIZE - 1)
            word[length++] = isprint(*scanner->at) ? (char)*scanner->at : '?';
    }
    word[length] = 0;
    return length > 0;
}

/* Most numbers in these files are small integers, for which strtod() is slow. */
static bool parse_number(const char *word, double *number)
{
    int digits = 0, value = 0;
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.ArraySubscript): a zero is no digit
    for (; digits < 9 && isdigit(word[digits]); digits++)
        value = value * 10 + (word[digits] - '0');
    *number = value;
    if (!word[digits])
        return true;
    char *end;
    *number = strtod(word, &end);
    return !*end && end - word < WORD_SIZE - 1;
}

bool scanner_number(struct scanner *scanner, const char *what, double *number, struct error *error)
{
    char word[WORD_SIZE];
    if (!scanner_word(scanner, word))
        return FAIL(error, ERROR_BAD_FILE, "line %zu is truncated: expected %s",
                    scanner_line_number(scanner), what);
    if (!parse_number(word, number))
        return FAIL(error, ERROR_BAD_FILE, "line %zu: expected a number for %s, and found \"%s\"",
                    scanner_line_number(scanner), what, word);
    return true;
}

bool scanner_integer(struct scanner *scanner, const char *what, int64_t least, int64_t most,
                     int64_t *integer, struct error *error)
{
    double number;
    if (!scanner_number(scanner, what, &number, error))
        return false;
    if (!(number >= (double)least && number <= (double)most) || number != floor(number))
        return FAIL(error, ERROR_BAD_FILE,
                    "line %zu: %s is %.15g, and must be an integer from %" PRId64 " to %" PRId64,
                    scanner_line_number(scanner), what, number, least, most);
    *integer = (int64_t)number;
    return true;
}

void scanner_end_header(struct scanner *scanner, double size)
{
    if ((double)scanner_left(scanner) >= size + 2 && scanner_take(scanner, "\r\n"))
        return;
    if (scanner->at < scanner->end && is_at_comment(scanner))
        scanner_line(scanner);
    else if (scanner->at < scanner->end)
        scanner->at++;
}
