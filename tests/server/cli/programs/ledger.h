#pragma once

extern volatile long sink;

inline long doubled(long amount) {  // @doubled
  sink = amount;                    // @doubledStore
  return sink * 2;                  // @doubledReturn
}
