/* Preloaded, it counts what a process gives MPI to send to others. */
#include <mpi.h>
#include <stdint.h>

int64_t counted_messages;
int64_t counted_bytes;

static void count(int elements, MPI_Datatype type) {
  int size = 0;
  PMPI_Type_size(type, &size);
  counted_messages += elements > 0;
  counted_bytes += (int64_t)elements * size;
}

static void count_all(const int* counts, MPI_Datatype type, MPI_Comm comm) {
  int ranks = 0;
  PMPI_Comm_size(comm, &ranks);
  for (int peer = 0; peer < ranks; ++peer) {
    count(counts[peer], type);
  }
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has its own */

int MPI_Isend(const void* data, int elements, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request* request) {
  count(elements, type);
  return PMPI_Isend(data, elements, type, peer, tag, comm, request);
}

int MPI_Alltoallv(const void* out, const int* counts, const int* offsets, MPI_Datatype type,
                  void* in, const int* in_counts, const int* in_offsets, MPI_Datatype in_type,
                  MPI_Comm comm) {
  count_all(counts, type, comm);
  return PMPI_Alltoallv(out, counts, offsets, type, in, in_counts, in_offsets, in_type, comm);
}

int MPI_Ialltoallv(const void* out, const int* counts, const int* offsets, MPI_Datatype type,
                   void* in, const int* in_counts, const int* in_offsets, MPI_Datatype in_type,
                   MPI_Comm comm, MPI_Request* request) {
  count_all(counts, type, comm);
  return PMPI_Ialltoallv(out, counts, offsets, type, in, in_counts, in_offsets, in_type, comm,
                         request);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
