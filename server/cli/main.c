#include <stdio.h>

int main(void)
{
    return puts("farglass " FARGLASS_VERSION) < 0;
}
