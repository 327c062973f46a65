# ledger.cpp in each way that makes probes hard. The builds with clang need clang-19 and lld-19.
set(ledgers "")
function(ledger name compiler)
  add_custom_command(OUTPUT ${name} VERBATIM DEPENDS ledger.cpp ledger.h
    COMMAND ${compiler} -g ${ARGN} -ffunction-sections -Wl,--gc-sections,--build-id
      -o ${name} ${CMAKE_CURRENT_SOURCE_DIR}/ledger.cpp)
  set(ledgers ${ledgers} ${name} PARENT_SCOPE)
endfunction()

ledger(gcc-O0 ${FIXTURE_GXX} -O0)
ledger(gcc ${FIXTURE_GXX} -O2)
ledger(gcc-no-pie ${FIXTURE_GXX} -O2 -fno-PIE -no-pie)
ledger(gcc-lto ${FIXTURE_GXX} -O2 -flto)
ledger(gcc-split ${FIXTURE_GXX} -O2 -gsplit-dwarf)
if(FIXTURE_CLANG AND FIXTURE_LLD)
  set(clang ${FIXTURE_CLANG} -O2 --ld-path=${FIXTURE_LLD})
  ledger(clang ${clang})
  ledger(clang-lines-only ${clang} -gline-tables-only)
  set(freestanding -nostdlib -fno-exceptions -pie -fPIE -Wl,-e,main)
  ledger(clang-sections ${clang} --target=x86_64-linux-gnu ${freestanding} -fbasic-block-sections=all)
  ledger(clang-ppc64 ${clang} --target=powerpc64le-linux-gnu ${freestanding})
endif()
add_custom_target(ledgers DEPENDS ${ledgers})
