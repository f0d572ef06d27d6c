// The heavy kernels' CUDA twins: the same physics, with one thread for each item.
#include "call.h"

#include <cstdio>
#include <cstdlib>
#include <cub/block/block_reduce.cuh>

namespace cuda_side {

constexpr int block_size = 256;
double *device_sum, *pinned_sum;

void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    std::fprintf(stderr, "bench: CUDA: %s\n", cudaGetErrorString(status));
    std::exit(EXIT_FAILURE);
}

__device__ int item() { return blockIdx.x * block_size + threadIdx.x; }

__device__ void add_block_to(double *sum, double value) {
    using Reduce = cub::BlockReduce<double, block_size>;
    __shared__ Reduce::TempStorage scratch;
    const double block_sum = Reduce(scratch).Sum(value);
    if (threadIdx.x == 0) atomicAdd(sum, block_sum);
}

__global__ void lookup(int n, reactor core, cross_sections *__restrict__ out) {
    if (const int i = item(); i < n) out[i] = macroscopic(core, i);
}

__global__ void lookup_sum(int n, reactor core, double *__restrict__ sum) {
    const int i = item();
    add_block_to(sum, i < n ? macroscopic(core, i).of[0] : 0);
}

__global__ void thin_film(int n, int columns, coating stack, reflection *__restrict__ out) {
    if (const int i = item(); i < n) out[i] = reflect(stack, i / columns, i % columns);
}

__global__ void thin_film_sum(int n, int columns, coating stack, double *__restrict__ sum) {
    const int i = item();
    add_block_to(sum, i < n ? reflect(stack, i / columns, i % columns).reflectance_s : 0);
}

__global__ void diffraction(int n, int columns, phased_array array, complex_f32 *__restrict__ out) {
    if (const int i = item(); i < n) out[i] = field_at(array, i / columns, i % columns);
}

__global__ void gravity(int n, cluster stars, attraction *__restrict__ out) {
    if (const int i = item(); i < n) out[i] = attraction_on(stars, i);
}

__global__ void lennard_jones(int n, liquid atoms, atom_forces *__restrict__ out) {
    if (const int i = item(); i < n) out[i] = forces_on(atoms, i);
}

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(int, Parameters...), int n, Arguments... arguments) {
    kernel<<<(n + block_size - 1) / block_size, block_size>>>(
        n, static_cast<Parameters>(arguments)...);
    check(cudaGetLastError());
}

double sum(int n, const bench_call *c) {
    check(cudaMemsetAsync(device_sum, 0, sizeof *device_sum));
    if (c->workload == LOOKUP) launch(lookup_sum, n, c->core, device_sum);
    else launch(thin_film_sum, n, c->columns, c->stack, device_sum);
    check(cudaMemcpy(pinned_sum, device_sum, sizeof *device_sum, cudaMemcpyDeviceToHost));
    return *pinned_sum;
}

void run(bench_call *c) {
    const int n = c->rows * c->columns;
    if (c->is_sum) {
        c->sum = sum(n, c);
        return;
    }
    switch (c->workload) {
    case LOOKUP: launch(lookup, n, c->core, c->out); break;
    case THIN_FILM: launch(thin_film, n, c->columns, c->stack, c->out); break;
    case DIFFRACTION: launch(diffraction, n, c->columns, c->array, c->out); break;
    case GRAVITY: launch(gravity, n, c->stars, c->out); break;
    case LENNARD_JONES: launch(lennard_jones, n, c->atoms, c->out); break;
    }
    check(cudaStreamSynchronize(nullptr));
}

const char *start(bool *is_gpu) {
    static char text[32];
    check(cudaMalloc(&device_sum, sizeof *device_sum));
    check(cudaMallocHost(&pinned_sum, sizeof *pinned_sum));
    *is_gpu = true;
    std::snprintf(text, sizeof text, "CUDA, nvcc %d.%d", __CUDACC_VER_MAJOR__,
                  __CUDACC_VER_MINOR__);
    return text;
}

void stop() {
    check(cudaFree(device_sum));
    check(cudaFreeHost(pinned_sum));
}

void *allocate(size_t bytes) {
    void *memory;
    check(cudaMalloc(&memory, bytes));
    check(cudaMemset(memory, 0, bytes));
    return memory;
}

void release(void *memory) { check(cudaFree(memory)); }

void copy(void *to, const void *from, size_t bytes) {
    check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
}

extern "C" const bench_side heavy_peer = {start, stop, allocate, release, copy, copy, run};

} // namespace cuda_side
