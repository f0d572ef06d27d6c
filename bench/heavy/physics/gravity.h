/* All-pairs gravity with two time derivatives, as a sixth-order Hermite integrator needs. */
#ifndef WEFT_BENCH_GRAVITY_H
#define WEFT_BENCH_GRAVITY_H

#include "dialect.h"

typedef struct {
    double x, y, z;
} vector;

typedef struct {
    vector position, velocity, acceleration;
    double mass;
} star;

typedef struct {
    const star *stars;
    int star_count;
    double softening;
} cluster;

typedef struct {
    double potential;
    vector acceleration, jerk, snap;
} attraction;

PHYSICS vector plus(vector a, vector b) { return (vector){a.x + b.x, a.y + b.y, a.z + b.z}; }
PHYSICS vector minus(vector a, vector b) { return (vector){a.x - b.x, a.y - b.y, a.z - b.z}; }
PHYSICS vector times(double s, vector a) { return (vector){s * a.x, s * a.y, s * a.z}; }
PHYSICS double dot(vector a, vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

PHYSICS attraction pair_attraction(star self, star other, double softening) {
    const vector r = minus(other.position, self.position), v = minus(other.velocity, self.velocity),
                 a = minus(other.acceleration, self.acceleration);
    const double inverse = 1 / sqrt(dot(r, r) + softening * softening),
                 inverse2 = inverse * inverse;
    const double strength = other.mass * inverse * inverse2;
    const double alpha = dot(r, v) * inverse2;
    const double beta = (dot(v, v) + dot(r, a)) * inverse2 + alpha * alpha;
    const vector acceleration = times(strength, r);
    const vector jerk = minus(times(strength, v), times(3 * alpha, acceleration));
    const vector snap =
        minus(minus(times(strength, a), times(6 * alpha, jerk)), times(3 * beta, acceleration));
    return (attraction){-other.mass * inverse, acceleration, jerk, snap};
}

PHYSICS attraction attraction_on(cluster system, int64_t i) {
    const star self = system.stars[i];
    attraction sum = {0, {0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
    for (int j = 0; j < system.star_count; j++) {
        if (j == i) continue;
        const attraction pair = pair_attraction(self, system.stars[j], system.softening);
        sum.potential += pair.potential;
        sum.acceleration = plus(sum.acceleration, pair.acceleration);
        sum.jerk = plus(sum.jerk, pair.jerk);
        sum.snap = plus(sum.snap, pair.snap);
    }
    return sum;
}

#endif
