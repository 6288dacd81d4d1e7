# cmake -S examples/mpi -B mpi-examples -DWeir_DIR=<Weir's build folder>
cmake_minimum_required(VERSION 3.20)
project(WeirMpiExamples C CXX Fortran)

find_package(Weir REQUIRED)
find_package(MPI REQUIRED)

add_executable(helmholtz helmholtz.cpp)
target_link_libraries(helmholtz PRIVATE Weir::weir MPI::MPI_CXX)

add_executable(bricks bricks.c)
target_link_libraries(bricks PRIVATE Weir::weir MPI::MPI_C m)

add_executable(channel channel.f90)
target_link_libraries(channel PRIVATE Weir::mpi_fortran MPI::MPI_Fortran)
