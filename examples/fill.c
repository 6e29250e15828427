/* Fills one column of a large array, then one row. Both store 10,000 numbers, and one takes far longer: each
 * store down a column touches a new page. The program knows nothing of stint; it is built with
 * -finstrument-functions and <stint/calls.h>, and run with STINT_COMPONENTS=wall_clock,minor_faults. */
#include <stdio.h>

enum { SIZE = 10000 };

static int cells[SIZE][SIZE];

static void fill_column(int column) {
    for (int row = 0; row < SIZE; row++) cells[row][column] = row;
}

static void fill_row(int row) {
    for (int column = 0; column < SIZE; column++) cells[row][column] = column;
}

int main(void) {
    fill_column(0);
    fill_row(0);
    printf("%d\n", cells[SIZE - 1][0] + cells[0][SIZE - 1]);
}
