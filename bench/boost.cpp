/* The primitives' cases in Boost.Compute, on the same device and queue. */
#include "primitives.h"

#include <cmath>
#include <functional>
#include <iostream>

#include <yoke/opencl.h>

#include <boost/compute/algorithm.hpp>
#include <boost/compute/algorithm/scatter_if.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/iterator/counting_iterator.hpp>
#include <boost/compute/lambda.hpp>

namespace
{
namespace bc = boost::compute;

struct timed {
    std::function<void()> prepare, step;
    bc::command_queue &queue;
};

double median(timed job)
{
    auto prepare = [](void *context) { static_cast<timed *>(context)->prepare(); };
    auto step = [](void *context) {
        static_cast<timed *>(context)->step();
        static_cast<timed *>(context)->queue.finish();
    };
    return bench_median(job.prepare ? +prepare : nullptr, step, &job);
}

double time_particles(bc::command_queue &queue, bench_job job, const uint32_t *words, size_t rows,
                      const uint32_t *picks)
{
    const auto *particles = reinterpret_cast<const bc::uint16_ *>(words);
    bc::vector<bc::uint16_> from(particles, particles + rows, queue), to(from, queue);
    bc::vector<bc::uint_> indices(picks, picks + rows, queue);
    auto gather = [&] {
        bc::gather(indices.begin(), indices.end(), from.begin(), to.begin(), queue);
        from.swap(to); // resampling is in place
    };
    auto select = [&] {
        bc::scatter_if(from.begin(), from.end(), bc::make_counting_iterator<bc::uint_>(0), indices.begin(),
                       to.begin(), queue);
    };
    return job == BENCH_RESAMPLE ? median({{}, gather, queue}) : median({{}, select, queue});
}

double time_masked(bc::command_queue &queue, bench_job job, const uint32_t *words, size_t count,
                   const uint8_t *picks)
{
    bc::vector<bc::uint_> from(words, words + count, queue), to(from, queue);
    bc::vector<bc::uchar_> mask(picks, picks + count, queue);
    // Boost picks by a predicate alone, so the mask is set where the word is odd.
    auto odd = bc::make_function_from_source<bool(bc::uint_)>("odd", "bool odd(uint x) { return x & 1; }");
    switch (job) {
    case BENCH_COUNT_MASK:
        return median({{}, [&] { bc::count(mask.begin(), mask.end(), bc::uchar_{1}, queue); }, queue});
    case BENCH_SCAN_MASK: // its scans cannot widen
        return NAN;
    case BENCH_COMPACT:
        return median({{}, [&] { bc::copy_if(from.begin(), from.end(), to.begin(), odd, queue); }, queue});
    default:
        auto reload = [&] { bc::copy(from.begin(), from.end(), to.begin(), queue); };
        return median({reload, [&] { bc::stable_partition(to.begin(), to.end(), odd, queue); }, queue});
    }
}

double time_keyed(bc::command_queue &queue, bench_job job, const uint32_t *words, size_t count,
                  const uint32_t *picks)
{
    const auto *floats = reinterpret_cast<const float *>(words);
    bc::vector<float> values(floats, floats + count, queue), to_values(values, queue);
    bc::vector<bc::uint_> keys(picks, picks + count, queue), to_keys(keys, queue);
    auto gather = [&] { bc::gather(keys.begin(), keys.end(), values.begin(), to_values.begin(), queue); };
    auto reduce = [&] {
        bc::reduce_by_key(keys.begin(), keys.end(), values.begin(), to_keys.begin(), to_values.begin(),
                          queue);
    };
    return job == BENCH_GATHER ? median({{}, gather, queue}) : median({{}, reduce, queue});
}

double time_words(bc::command_queue &queue, bench_job job, const uint32_t *words, size_t count)
{
    bc::vector<bc::uint_> data(words, words + count, queue), second(data, queue);
    auto begin = data.begin(), end = data.end();
    auto reload = [&] { bc::copy(words, words + count, begin, queue); };
    bc::uint_ sum = 0;
    switch (job) {
    case BENCH_FILL:
        return median({{}, [&] { bc::fill(begin, end, 7U, queue); }, queue});
    case BENCH_SEQUENCE:
        return median({{}, [&] { bc::iota(begin, end, 7U, queue); }, queue});
    case BENCH_SHUFFLE:
        return median({{}, [&] { bc::random_shuffle(begin, end, queue); }, queue});
    case BENCH_SUM:
        return median({{}, [&] { bc::reduce(begin, end, &sum, queue); }, queue});
    case BENCH_LOCATE:
        return median({{}, [&] { bc::min_element(begin, end, queue); }, queue});
    case BENCH_SCAN:
        return median({{}, [&] { bc::exclusive_scan(begin, end, second.begin(), queue); }, queue});
    case BENCH_FIND_INVALID:
        return median({{}, [&] { bc::find_if(begin, end, bc::lambda::_1 > 0x80000000U, queue); }, queue});
    case BENCH_TOP_K: // it has nothing that keeps the places but a sort
    case BENCH_SORT_PAIRS:
        return median({reload, [&] { bc::stable_sort_by_key(begin, end, second.begin(), queue); }, queue});
    case BENCH_SORT:
        return median({reload, [&] { bc::sort(begin, end, queue); }, queue});
    default:
        return NAN;
    }
}
} // namespace

double bench_boost_seconds(const yoke_device *device, bench_job job, const uint32_t *words, size_t count,
                           const void *picks)
{
    try {
        bc::command_queue queue(yoke_device_queue(device));
        const auto *indices = static_cast<const uint32_t *>(picks);
        if (job == BENCH_RESAMPLE || job == BENCH_MASKED)
            return time_particles(queue, job, words, count / BENCH_PARTICLE_WORDS, indices);
        if (job == BENCH_GATHER || job == BENCH_REDUCE_BY_KEY)
            return time_keyed(queue, job, words, count, indices);
        if (picks)
            return time_masked(queue, job, words, count, static_cast<const uint8_t *>(picks));
        return time_words(queue, job, words, count);
    } catch (const std::exception &error) {
        std::cerr << "Boost.Compute: " << error.what() << '\n';
        return NAN;
    }
}
