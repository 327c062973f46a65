cmake_minimum_required(VERSION 3.25)
project(heatline VERSION 0.1.0 LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

option(BUILD_TESTING "Build the tests" ON)
option(CMAKE_UNITY_BUILD "Compile each folder as one unit, which is three times quicker from cold" ON)
set(HEATLINE_UNITY_MODE GROUP CACHE STRING "GROUP for a unit per folder, or BATCH for CMake's own batches")
option(HEATLINE_WERROR "Treat compiler warnings as errors" OFF)
set(HEATLINE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
option(HEATLINE_FUZZ "Build the fuzzers, which need clang and HEATLINE_SANITIZE=address,undefined" OFF)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)

# What every target of the project is compiled with.
add_library(heatline_options INTERFACE)
target_include_directories(heatline_options INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(heatline_options INTERFACE fmt::fmt Threads::Threads)
# Designated initialisers leave fields at their defaults on purpose.
target_compile_options(heatline_options INTERFACE
  -Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${HEATLINE_WERROR}>:-Werror>)
# In a unity build, g++ takes each source for a header.
target_compile_options(heatline_options INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
# clang 19 blames us for a deprecated call inside libstdc++ 12's stable_sort. g++ still reports our own.
target_compile_options(heatline_options INTERFACE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
if(HEATLINE_SANITIZE)
  target_compile_options(heatline_options INTERFACE
    -fsanitize=${HEATLINE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_link_options(heatline_options INTERFACE -fsanitize=${HEATLINE_SANITIZE})
endif()

# Gives a target all sources in the folders named, but not in those below them. Each folder is one unity unit.
function(heatline_sources target)
  foreach(folder IN LISTS ARGN)
    file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*.cpp)
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
    target_sources(${target} PRIVATE ${sources})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE ${HEATLINE_UNITY_MODE})
endfunction()

function(heatline_library name)
  add_library(${name} STATIC)
  heatline_sources(${name} ${ARGN})
  target_link_libraries(${name} PUBLIC heatline_options)
endfunction()

add_subdirectory(resolver)
add_subdirectory(protocol)
add_subdirectory(server)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
