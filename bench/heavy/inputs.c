#include "inputs.h"
#include "../harness.h"
#include "../random.h"

#include <stdlib.h>

enum { NUCLIDE_COUNT = 64, MATERIAL_COUNT = 8, LAYER_COUNT = 32, EMITTER_COUNT = 512 };
_Static_assert(NUCLIDE_COUNT + MATERIAL_COUNT + 3 <= MOST_ARRAYS, "a reactor must fit in a store");

/* A neighbour list holds the lattice sites within a squared distance of 6 spacings. */
enum { NEIGHBOUR_REACH = 2, NEIGHBOUR_DISTANCE2 = 6, NEIGHBOUR_COUNT = 80 };

static uint64_t draws;

static double uniform(double low, double high) {
    return low + (high - low) * fraction_of(random_bits(++draws));
}

static int uniform_below(int end) { return (int)uniform(0, end); }

/* Takes over an array from host_array, and returns where it now lies. */
static const void *keep(input_store *store, void *array, size_t bytes) {
    if (!store->side) return store->arrays[store->count++] = array;
    void *copy = placed(store->side, array, bytes);
    free(array);
    return store->arrays[store->count++] = copy;
}

/* Spreads [0, 1] over the twelve decades from cold to fast neutrons, in eV. */
static double neutron_energy(double fraction) { return 1e-5 * pow(1e12, fraction); }

static nuclide make_nuclide(input_store *store) {
    const int count = 2000 + uniform_below(8000);
    const size_t bytes = (size_t)count * sizeof(grid_point);
    grid_point *grid = host_array(bytes);
    for (int k = 0; k < count; k++) {
        grid[k].energy = neutron_energy((k - uniform(0.1, 0.9)) / (count - 2));
        for (int r = 0; r < REACTION_COUNT; r++) {
            grid[k].cold.of[r] = uniform(1, 100);
            grid[k].hot.of[r] = uniform(1, 100);
        }
    }
    return (nuclide){keep(store, grid, bytes), count};
}

static material make_material(input_store *store, int count) {
    const size_t bytes = (size_t)count * sizeof(constituent);
    constituent *parts = host_array(bytes);
    for (int k = 0; k < count; k++) {
        parts[k].nuclide_index = uniform_below(NUCLIDE_COUNT);
        parts[k].density = uniform(0.001, 0.05);
    }
    return (material){keep(store, parts, bytes), count, uniform(COLD_KELVIN, HOT_KELVIN)};
}

static reactor make_reactor(input_store *store, int neutron_count) {
    nuclide *nuclides = host_array(NUCLIDE_COUNT * sizeof *nuclides);
    material *materials = host_array(MATERIAL_COUNT * sizeof *materials);
    neutron *neutrons = host_array((size_t)neutron_count * sizeof *neutrons);
    for (int k = 0; k < NUCLIDE_COUNT; k++) nuclides[k] = make_nuclide(store);
    for (int k = 0; k < MATERIAL_COUNT; k++) materials[k] = make_material(store, 3 + 5 * k);
    for (int i = 0; i < neutron_count; i++) {
        neutrons[i].energy = neutron_energy(uniform(0, 1));
        neutrons[i].material_index = uniform_below(MATERIAL_COUNT);
    }
    return (reactor){keep(store, nuclides, NUCLIDE_COUNT * sizeof *nuclides),
                     keep(store, materials, MATERIAL_COUNT * sizeof *materials),
                     keep(store, neutrons, (size_t)neutron_count * sizeof *neutrons)};
}

/* Nearly clear in visible light, between an ultraviolet and an infrared resonance. */
static dielectric make_dielectric(double strength) {
    return (dielectric){1, {{strength, uniform(30, 50), 0.05}, {0.5, uniform(0.5, 1), 0.02}}};
}

static coating make_coating(input_store *store, int angles, int wavelengths) {
    layer *layers = host_array(LAYER_COUNT * sizeof *layers);
    for (int k = 0; k < LAYER_COUNT; k++) {
        layers[k].medium = make_dielectric(k % 2 ? 1.1 : 4);
        layers[k].thickness = uniform(0.04, 0.16);
    }
    return (coating){.layers = keep(store, layers, LAYER_COUNT * sizeof *layers),
                     .layer_count = LAYER_COUNT,
                     .substrate = make_dielectric(1.3),
                     .first_wavelength = 0.4,
                     .wavelength_step = 0.4 / wavelengths,
                     .angle_step = 1.4 / angles};
}

/* Lengths are in wavelengths. */
static phased_array make_phased_array(input_store *store, int columns) {
    const float width = 20;
    emitter *emitters = host_array(EMITTER_COUNT * sizeof *emitters);
    for (int k = 0; k < EMITTER_COUNT; k++)
        emitters[k] = (emitter){(float)uniform(0, width), (float)uniform(0, width),
                                (float)uniform(-1, 1), (float)uniform(-1, 1)};
    return (phased_array){.emitters = keep(store, emitters, EMITTER_COUNT * sizeof *emitters),
                          .emitter_count = EMITTER_COUNT,
                          .wavenumber = (float)(2 * M_PI),
                          .absorption = 0.01F,
                          .screen_distance = 15,
                          .pixel_pitch = width / (float)columns};
}

static vector random_vector(void) {
    return (vector){uniform(-1, 1), uniform(-1, 1), uniform(-1, 1)};
}

static cluster make_cluster(input_store *store, int count) {
    star *stars = host_array((size_t)count * sizeof *stars);
    for (int i = 0; i < count; i++)
        stars[i] =
            (star){random_vector(), random_vector(), random_vector(), uniform(0.5, 1.5) / count};
    return (cluster){keep(store, stars, (size_t)count * sizeof *stars), count, 0.01};
}

/* Writes each site's neighbour at one offset, and returns the end of what it wrote. */
static int *list_shifted_sites(int *list, int side, int dx, int dy, int dz) {
    for (int z = side; z < 2 * side; z++)
        for (int y = side; y < 2 * side; y++) {
            const int row = ((z + dz) % side * side + (y + dy) % side) * side;
            for (int x = side; x < 2 * side; x++) *list++ = row + (x + dx) % side;
        }
    return list;
}

static const int *make_neighbours(input_store *store, int side) {
    const size_t bytes = sizeof(int) * NEIGHBOUR_COUNT * side * side * side;
    int *list = host_array(bytes), *end = list;
    for (int dz = -NEIGHBOUR_REACH; dz <= NEIGHBOUR_REACH; dz++)
        for (int dy = -NEIGHBOUR_REACH; dy <= NEIGHBOUR_REACH; dy++)
            for (int dx = -NEIGHBOUR_REACH; dx <= NEIGHBOUR_REACH; dx++) {
                const int distance2 = dx * dx + dy * dy + dz * dz;
                if (distance2 > 0 && distance2 <= NEIGHBOUR_DISTANCE2)
                    end = list_shifted_sites(end, side, dx, dy, dz);
            }
    return keep(store, list, bytes);
}

static const pair_potential *make_potentials(input_store *store) {
    const size_t bytes = sizeof(pair_potential) * SPECIES_COUNT * SPECIES_COUNT;
    pair_potential *potentials = host_array(bytes);
    for (int a = 0; a < SPECIES_COUNT; a++)
        for (int b = 0; b < SPECIES_COUNT; b++)
            potentials[a * SPECIES_COUNT + b] =
                (pair_potential){a == b ? 1 : 1.5F, 1 - 0.1F * (float)(a + b)};
    return keep(store, potentials, bytes);
}

/* A shaken cubic lattice, so `count` is a cube. */
static liquid make_liquid(input_store *store, int count) {
    const double spacing = 1.06;
    const int side = (int)lround(cbrt(count));
    atom *atoms = host_array((size_t)count * sizeof *atoms);
    for (int i = 0; i < count; i++) {
        for (int a = 0, rest = i; a < 3; a++, rest /= side)
            atoms[i].position[a] = (float)(spacing * (rest % side + uniform(-0.08, 0.08)));
        atoms[i].species = uniform_below(SPECIES_COUNT);
    }
    return (liquid){.atoms = keep(store, atoms, (size_t)count * sizeof *atoms),
                    .neighbours = make_neighbours(store, side),
                    .potentials = make_potentials(store),
                    .atom_count = count,
                    .neighbour_count = NEIGHBOUR_COUNT,
                    .box = (float)(spacing * side),
                    .cutoff = 2.5F};
}

void make_inputs(bench_call *c, input_store *store) {
    draws = 0;
    switch (c->workload) {
    case LOOKUP: c->core = make_reactor(store, c->columns); break;
    case THIN_FILM: c->stack = make_coating(store, c->rows, c->columns); break;
    case DIFFRACTION: c->array = make_phased_array(store, c->columns); break;
    case GRAVITY: c->stars = make_cluster(store, c->columns); break;
    case LENNARD_JONES: c->atoms = make_liquid(store, c->columns); break;
    }
}

void release_inputs(const input_store *store) {
    for (int k = 0; k < store->count; k++)
        (store->side ? store->side->release : free)(store->arrays[k]);
}
