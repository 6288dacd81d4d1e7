cmake_minimum_required(VERSION 3.20)
project(WeirMpiFaces C CXX Fortran)

add_compile_options(-Wall -Wextra -Werror "$<$<COMPILE_LANGUAGE:Fortran>:-std=f2018;-fcheck=bounds>")
add_compile_definitions(OMPI_SKIP_MPICXX)
add_subdirectory(../../../examples/mpi examples)

find_package(Weir REQUIRED)
find_package(MPI REQUIRED)

add_executable(from_cpp from_cpp.cpp)
target_link_libraries(from_cpp PRIVATE Weir::weir MPI::MPI_CXX)

add_executable(from_fortran from_fortran.f90)
target_link_libraries(from_fortran PRIVATE Weir::mpi_fortran MPI::MPI_Fortran)
