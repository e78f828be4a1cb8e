/* The constants of the policy, each with its origin. "H100" marks a figure of that machine. "Without" tells
 * what a scenario of tests/simulator or a test of tests/balance loses if the mechanism is taken out; the
 * value itself is then a round one that passes them. The rest are reasoned. */
#ifndef YK_BALANCE_POLICY_H
#define YK_BALANCE_POLICY_H

#include <stddef.h>

/* Time models. */

/* A larger ratio of two times is a change of speed. Steady times differ by a few per cent. */
#define YK_CHANGE 1.25
/* A change by this factor, more than a cache explains, voids all else that is known. Without: after a jump in
 * cost a slow worker gets the run by its old times. */
#define YK_UPHEAVAL 8.0
/* The weight of the newest time. Without: noise moves the split. */
#define YK_SMOOTHING 0.3
/* Of a time, at most this is fixed cost, so that no rate is 0. */
#define YK_MOST_FIXED_PART 0.95
/* A time under so many latencies says little of a worker's speed. Without: 26 % on a short merge. */
#define YK_LATENCY_BOUND 10.0
/* A line is trusted up to so many times the most items measured. Without: a large run after small ones goes
 * uncut. */
#define YK_REACH 32.0
/* Sizes within this factor count as the same; it is the width of a size class. Without: 33 % on a merge. */
#define YK_NEAR 4.0
/* H100: with their events, the commands of a timed run take over twice as long to issue. Without: a short run
 * may settle on a slower GPU, for the first ones seem slowest. */
#define YK_TIMED_OVERHEAD 2.5
/* A smaller part of a run's time is too little to learn from or to wait for. */
#define YK_MINOR_PART 0.2

/* Choosing a split. */

/* A team must beat one worker by this, since it is less predictable. Without: 10 % on a stencil. */
#define YK_TEAM_GAIN 0.96
/* Any split must beat the standing one by this. Without: 43 % on a little more than fits. */
#define YK_CHANGE_GAIN 0.985
/* A worker with so much less power would gain about what a team must. H100: its host is 65 times weaker. */
#define YK_WEAK_RATIO 20.0
/* Before any time is known, a team may add so much. H100: a quarter of the build that such a run waits for.
 */
#define YK_BLIND_OVERHEAD_SECONDS 10e-3
/* What is left of a team's measured overhead after each trial. Without: 10 % on a short run on eight GPUs. */
#define YK_OVERHEAD_DECAY 0.8

/* Offers. */

/* H100: a launch and its wait take 9.6 us. */
#define YK_LAUNCH_SECONDS 10e-6
/* H100: the same with an event. Without: that is taken for a rate, and tiny runs stay on teams. */
#define YK_TIMED_LAUNCH_SECONDS 18e-6
/* PoCL on two cores takes 21 to 50 us, as it wakes a thread for each. */
#define YK_CPU_LAUNCH_SECONDS 20e-6
#define YK_CORE_LAUNCH_SECONDS 5e-6
/* H100: a queued command takes the host 4 to 8 us. Without: a tiny stencil on eight GPUs takes 4 times as
 * long. */
#define YK_COMMAND_SECONDS 5e-6
/* A halo goes both ways in two legs, and the items on each side are launched apart. */
#define YK_HALO_COMMANDS 6.0
/* H100: mapped memory travels twice as fast as is nominal. Without: 12 % on a mapped stencil. */
#define YK_PINNED_RATIO 2.0

/* Moving bytes. */

/* How much more reluctant kernels get each time one undoes another's move. Without: 14 % on a chain. */
#define YK_PATIENCE_GROWTH 4
/* After so many times its patience in quiet runs, a buffer is in another phase of the program. */
#define YK_LONG_QUIET 64
/* Mapped results are expected to be mapped again for so many runs, as two buffers often take turns. Without:
 * 18 % on a mapped stencil. */
#define YK_FETCHED_RUNS 2

/* Trials. */

/* The part of all time that the trials of one worker may cost: a tenth of the 3 % of "never slower". */
#define YK_TRIAL_BUDGET 0.003
/* With this promise a trial may cost as much time as has passed, and with less, that times the ratio to this
 * power. So the CPU takes over axpy on wrapped arrays within 0.3 s, while a compute-bound loop waits for
 * seconds. */
#define YK_SURE_PROMISE 0.4
#define YK_PROMISE_POWER 4.0
/* PoCL compiles again at a first launch, for 30 ms or more. Without: 10 % of a loop of a second. */
#define YK_COMPILE_SECONDS 0.1
/* A trial's share should take this part of the run's time. Without: latency is taken for a poor rate. */
#define YK_TRIAL_TIME 0.25
/* It is at most this part of the share that it comes from. Without: 9 % on a pass over the host's memory. */
#define YK_TRIAL_ITEMS 0.125
/* The part of a run that any trial is taken to cost. Without: 39 % on a wrapped stencil. */
#define YK_LEAST_TRIAL_COST 0.05
/* H100: a trial whose transfers go beside the CPU's axpy makes the run a fifth longer. */
#define YK_CONTENDED_TRIAL_COST 0.2

/* Supervision. */

/* Display watchdogs fire after about 2 s. */
#define YK_LONGEST_LAUNCH_SECONDS 0.25
/* H100: timing a launch adds 8.5 us, which is 0.04 % of this. A longer run that is waited for is adaptive.
 * Without that: 7 % where the dear items move. */
#define YK_TIMING_INTERVAL_SECONDS 20e-3
/* H100: timing a short queued run drains the queue for 200 us, which is 0.2 % of this. */
#define YK_QUEUED_INTERVAL_SECONDS 0.1
/* A shorter run is not cut into pieces for the sake of balance. Without: 23 % on a short run on eight GPUs.
 */
#define YK_WORTH_PIECES_SECONDS 2e-3
/* A run that misses its plan by this factor makes the next adaptive. Without: 17 % where the dear items move.
 */
#define YK_UNSETTLED 1.15

/* Pieces. */

/* Small enough for a worker that is 1,000 times slower than hoped. */
#define YK_FIRST_PIECE_PART (1.0 / 4096)
/* A piece in doubt is so many times the one before, or the second if nobody could take over or that one was
 * all latency. Without the second: 15 % of a first run. */
#define YK_GROWTH 4
#define YK_FAST_GROWTH 16
/* No piece is shorter than so many launches. Without: half the speed of a first run on eight GPUs. */
#define YK_LATENCIES_PER_PIECE 25.0
/* Nor than this part of the run, which also spaces an idle worker's looks. Without: 13 % on irregular items.
 */
#define YK_SHORTEST_PART 0.03
/* Of a piece's time at least this part grows with its items, should the guess at the latency be too high. */
#define YK_LEAST_RATE_PART 0.125
/* An idle worker looks no more often than a sleeping thread wakes. */
#define YK_LOOK_SECONDS 200e-6

/* Transfers. */

/* H100: a blocking read of 4 KiB. */
#define YK_TRANSFER_LATENCY 8e-6
/* Nominal: half of PCIe 5. */
#define YK_DISCRETE_LINK_RATE 25e9
/* Nominal: one core's memcpy. */
#define YK_SHARED_LINK_RATE 8e9
/* H100: a smaller one is faster if it goes up with the run. */
#define YK_LEAST_DIRECT_WRITE ((size_t)128 << 10)
/* In parts; a coalesced upload takes two waits. */
#define YK_LEAST_COALESCED ((size_t)8)
/* A part and its gap; both ways, about one latency. */
#define YK_COALESCED_STEP ((size_t)64 << 10)
/* The size of a staging buffer that is pinned anyway. */
#define YK_COALESCED_BYTES ((size_t)4 << 20)
/* In parts; it bounds a command's list. */
#define YK_MOST_COALESCED ((size_t)1 << 14)
/* A download in vain then costs about one latency. */
#define YK_MOST_READ_BACK ((size_t)64 << 10)
/* A copy engine is slow on narrower ones. */
#define YK_LEAST_STRIPE ((size_t)512)
/* 20 latencies long, so the two legs overlap at little cost. */
#define YK_EXCHANGE_CHUNK ((size_t)8 << 20)
/* For each source: one for each of its peers. */
#define YK_EXCHANGE_BLOCKS ((size_t)8)
/* Where latency and rate weigh the same. */
#define YK_SMALL_EXCHANGE ((size_t)256 << 10)
/* H100: pinned in 30 ms, about the time of one transfer. */
#define YK_PINNED_CHUNK ((size_t)1 << 30)
/* The first may set the route up, and one may be disturbed. */
#define YK_ROUTE_SAMPLES 3

/* Placement. */

/* A smaller buffer is not worth a second build of the kernel. */
#define YK_LEAST_PARTITIONED ((size_t)64 << 20)
/* 1/8 more on each side, for the split to shift. */
#define YK_WINDOW_SLACK 8
/* docs/model.md: at most 1/2 more than the share. */
#define YK_WINDOW_WASTE 2
/* H100: streams at the link's rate. */
#define YK_PIECE_BYTES ((size_t)32 << 20)
/* One going up, one computing, one coming down. */
#define YK_PIECES_IN_FLIGHT ((size_t)3)
/* Of a device's room, at most, goes to those pieces. */
#define YK_STAGING_PART 8
/* Each halves the room, down to 1/2048. */
#define YK_MOST_SHORTAGES 12
/* A guess at how long another program keeps its memory. */
#define YK_SHORTAGE_SECONDS 10.0

/* Bounds from index buffers. */

/* The units of a run. From 2^20 items on they are whole work-groups, and their table stays in the cache. */
#define YK_INDEXED_UNITS ((size_t)1 << 12)
/* If one of those has over 1/128 of the work, which is 6 % of an eighth, there are up to so many. */
#define YK_HEAVY_UNIT_PART 128
#define YK_MOST_INDEXED_UNITS ((size_t)1 << 18)
/* Neighbouring units share an offset, and those within a work-group may share all. */
#define YK_MOST_INDEX_REREADS 4
/* H100: a queued run that has to wait for its indices loses about two waits and a thread's waking. */
#define YK_INDEX_WAIT_SECONDS 50e-6
/* A kernel may spend so much on them before it has earned any. H100: a quarter of its build. */
#define YK_FIRST_INDEX_SECONDS 10e-3
/* What an empty row costs, in bytes of a long one. */
#define YK_LEAST_ITEM_BYTES 8

/* Sorting. */

/* For each byte of the rows in one radix pass, at a power of 1. H100: it takes two thirds of this. */
#define YK_RADIX_PASS_SECONDS 3.75e-5
/* H100: a sort of 100,000 keys takes 49 us. A CPU's launches take about twice as long. */
#define YK_GPU_SORT_SECONDS 40e-6
#define YK_CPU_SORT_SECONDS 80e-6
/* What a merge adds for each portion: about 20 commands and 4 waits. */
#define YK_SORT_PORTION_SECONDS 200e-6
/* And for each slice: the read that finds its end, and the two legs of its exchange. */
#define YK_SORT_SLICE_SECONDS 40e-6
/* Fewer keys are one launch of a GPU, so even under a fixed split one device sorts them. */
#define YK_LEAST_TEAM_SORT ((size_t)2049)
/* A share that leaves room for less than this part of it goes through the host. So one of up to a quarter of
 * the memory stays, and eight GPUs still merge once. */
#define YK_MOST_RESIDENT_ROUNDS 4

/* Runs. */

/* For each device, so that a share is cut to 3 %. */
#define YK_LEAST_BLOCKS ((size_t)32)
/* Half of what a unit of an H100 holds. */
#define YK_GPU_ITEMS_PER_UNIT ((size_t)1024)
/* A queued call may take so long, rather than wake a thread. */
#define YK_BRIEF_SECONDS 200e-6
/* H100: twice the time in which a marker is seen to end. */
#define YK_LINGER_SECONDS 400e-6
/* H100: what the host takes to issue a halo step in parts, for each device. */
#define YK_OVERLAP_LATENCIES 6
/* H100: an event and a flush cost 5 us. */
#define YK_MILESTONE_SECONDS 1e-3
/* Under half of those in flight, so that a full stream waits for one. */
#define YK_MILESTONE_COMMANDS 120
/* In flight; they stay in the cache. */
#define YK_COMMANDS_PER_DEVICE ((size_t)256)
/* Each holds pinned memory for every device. */
#define YK_MERGES_IN_FLIGHT ((size_t)4)
/* One is awaited while the next keeps the devices busy. */
#define YK_OUTCOMES_IN_FLIGHT ((size_t)2)

#endif
