// Conway's Game of Life, on a board whose edges wrap around. Which line costs the most?
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  long size;
  char* cells;
} Board;

static long wrap(long index, long size) {
  return (index + size) % size;
}

static int isAlive(Board board, long x, long y) {
  return board.cells[wrap(y, board.size) * board.size + wrap(x, board.size)];
}

static int neighbours(Board board, long x, long y) {
  int count = -isAlive(board, x, y);
  for (long dy = -1; dy <= 1; dy++)
    for (long dx = -1; dx <= 1; dx++)
      count += isAlive(board, x + dx, y + dy);
  return count;
}

__attribute__((noinline)) static void step(Board from, Board to) {
  for (long y = 0; y < from.size; y++)
    for (long x = 0; x < from.size; x++) {
      int count = neighbours(from, x, y);
      to.cells[y * to.size + x] = count == 3 || (count == 2 && isAlive(from, x, y));
    }
}

__attribute__((noinline)) static unsigned fingerprint(Board board) {
  unsigned hash = 0;
  for (long i = 0; i < board.size * board.size; i++)
    hash = hash * 31 + board.cells[i];
  return hash;
}

int main(int argc, char** argv) {
  long size = argc > 1 ? atol(argv[1]) : 300;
  Board now = {size, calloc(size, size)}, next = {size, calloc(size, size)};
  for (long i = 0; i < size * size; i++)
    now.cells[i] = i * i * i % 1009 < 340;

  unsigned history = 0;
  for (int generation = 0; generation < 100; generation += 2) {
    step(now, next);
    step(next, now);
    history ^= fingerprint(now);
  }
  printf("%08x\n", history);
}
