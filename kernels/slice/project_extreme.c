/* Maximum and minimum projections. Each element's bits become a key, an unsigned integer that is
 * greater the better the element is. So one loop for each width serves every type, exactly. */
#include "kernels/slice/project.h"

/* How bits become keys. */
struct ordering {
    unsigned long long flip;          /* is XORed into every element */
    unsigned long long negative_flip; /* and this into a negative float */
    unsigned long long largest;       /* a float with a greater magnitude is NaN */
};

/* In bits. Of the types that have no infinity, it is the largest finite number. */
INLINE unsigned long long largest_magnitude(enum element element)
{
    switch (element) {
    case ELEMENT_F64:
        return 0x7ff0000000000000;
    case ELEMENT_F32:
        return 0x7f800000;
    case ELEMENT_BF16:
        return 0x7f80;
    case ELEMENT_F16:
        return 0x7c00;
    case ELEMENT_F8_E5M2:
        return 0x7c;
    case ELEMENT_F8_E4M3FN:
        return 0x7e;
    default:
        return ~0ull;
    }
}

INLINE struct ordering ordering_of(enum element element, int bytes, bool is_least)
{
    bool is_float = !element_is_integer(element) && element != ELEMENT_F8_E8M0;
    unsigned long long sign = 1ull << (8 * bytes - 1);
    unsigned long long flip = is_float || element_is_signed_integer(element) ? sign : 0;
    struct ordering ordering = {is_least ? ~flip : flip, is_float ? sign - 1 : 0,
                                largest_magnitude(element)};
    return ordering;
}

#define Word unsigned char
#define FOR_WORD(name) name##_8
#include "kernels/slice/project_extreme.h"
PIXEL_KERNEL(extreme_8, struct project_args)

#define Word unsigned short
#define FOR_WORD(name) name##_16
#include "kernels/slice/project_extreme.h"
PIXEL_KERNEL(extreme_16, struct project_args)

#define Word unsigned
#define FOR_WORD(name) name##_32
#include "kernels/slice/project_extreme.h"
PIXEL_KERNEL(extreme_32, struct project_args)

#define Word unsigned long long
#define FOR_WORD(name) name##_64
#include "kernels/slice/project_extreme.h"
PIXEL_KERNEL(extreme_64, struct project_args)
