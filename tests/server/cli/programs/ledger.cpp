// What the tests of the command line look into.
#include "ledger.h"

volatile long sink;

[[gnu::cold, gnu::noinline]] void warn(long amount) { sink = -amount; }

namespace bank {

struct Account {
  long balance = 0;
  [[gnu::noinline]] long deposit(long times);
  [[gnu::noinline]] long operator[](int index) const {  // @subscript
    return balance + index;                             // @subscriptBody
  }
};

long Account::deposit(long times) {  // @deposit
  if (times < 0) {                   // @depositTest
    warn(times);                     // @depositCold
    __builtin_trap();
  }
  // @comment
  for (long step = 0; step < times; ++step)  // @depositLoop
    balance += doubled(step);                // @depositCall
  return balance;                            // @depositReturn
}  // @depositEnd

template <class Number>
[[gnu::noinline]] Number taxed(Number amount) {  // @taxed
  sink = 1;
  return amount * 3;
}

[[gnu::noinline]] static long rounded(long amount) {  // @roundedLong
  return amount & sink;
}

[[gnu::noinline]] static long rounded(double amount) {  // @roundedDouble
  return static_cast<long>(amount) + sink;
}

[[gnu::noinline]] long audit(long limit) {  // @audit
  const auto check = [](long amount) {      // @lambda
    sink = amount;                          // @lambdaBody
  };  // @lambdaEnd
  check(limit);      // @auditCall
  sink = limit + 1;  // @auditAfter
  return sink;
}

}  // namespace bank

long unused(long amount) {  // @unused
  sink = amount;
  return amount + 7;
}

int main(int count, char** /*arguments*/) {  // @main
  bank::Account account;
  for (int round = 0; round < 5; ++round) account.deposit(9 + count);
  sink = bank::taxed(count) + static_cast<long>(bank::taxed(count * 1.5)) + account[count];
  sink = bank::rounded(long{count}) + bank::rounded(count * 0.5) + bank::audit(count);
  return 0;
}
