// Misses in a std::vector and in an array of a namespace, in a program without regions.
#include <numeric>
#include <vector>

namespace grid
{
alignas(64) volatile char cells[1000 * 64];
}

int main()
{
    const std::vector<long> values(2000UL * 8, 1); // mark: vector

    for (unsigned cell = 0; cell < sizeof grid::cells; cell += 64)
        grid::cells[cell] = 1;
    return std::accumulate(values.begin(), values.end(), 0L) < 0; // mark: sum
}
