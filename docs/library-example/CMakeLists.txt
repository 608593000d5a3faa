cmake_minimum_required(VERSION 3.25)
project(Squares LANGUAGES CXX)

find_package(Kernelpad REQUIRED)
add_executable(squares squares.cpp)
target_link_libraries(squares PRIVATE Kernelpad::core)
