/* Runs the function of export.py, with neither Python nor LLVM. See
 * docs/embedding.md for the commands. */

#include "gated.h"

#include <stdio.h>

int main(void) {
  float logits[2][3] = {{0, 0, 0}, {-1, 0, 2}};
  float weights[2][3];
  CwiseTensor x = {.data = logits,
                   .deviceType = CWISE_HOST,
                   .rank = 2,
                   .typeCode = CWISE_FLOAT,
                   .typeBits = 32,
                   .typeLanes = 1,
                   .shape = (int64_t[]){2, 3}};
  CwiseTensor y = x;
  y.data = weights;
  if (cwise_main(&x, &y) != CWISE_OK) {
    fprintf(stderr, "%s\n", cwiseLastError());
    return 1;
  }
  for (int row = 0; row < 2; ++row)
    printf("%.4f %.4f %.4f\n", weights[row][0], weights[row][1],
           weights[row][2]);
  return 0;
}
