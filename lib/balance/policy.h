/* Every constant of the policy, with its origin. */
#ifndef YK_BALANCE_POLICY_H
#define YK_BALANCE_POLICY_H

/* Time models */
#define YK_CHANGE 1.25
#define YK_UPHEAVAL 8.0
#define YK_SMOOTHING 0.3
#define YK_MOST_FIXED_PART 0.95
#define YK_LATENCY_BOUND 10.0
#define YK_REACH 32.0
#define YK_NEAR 4.0

/* Choosing a split */
#define YK_TEAM_GAIN 0.96
#define YK_CHANGE_GAIN 0.985
#define YK_LEAST_PART 0.015
#define YK_WEAK_RATIO 20.0
#define YK_OVERHEAD_DECAY 0.8
#define YK_PRICED_PART 0.2

/* Offers */
#define YK_PINNED_RATIO 2.0
#define YK_COMMAND_SECONDS 5e-6
#define YK_LARGE_GRID ((size_t)65536)
#define YK_LARGE_GRID_PART ((size_t)64)

/* Moving bytes */
#define YK_PATIENCE_GROWTH 4
#define YK_FETCHED_RUNS 2
#define YK_LONG_QUIET 64

/* Trials */
#define YK_TRIAL_BUDGET 0.003
#define YK_SURE_PROMISE 0.4
#define YK_DOUBT 4.0
#define YK_COMPILE_SECONDS 0.1
#define YK_TRIAL_TIME 0.25
#define YK_TRIAL_ITEMS 0.125
#define YK_LEAST_TRIAL_COST 0.05


/* Supervision */
#define YK_LONGEST_LAUNCH_SECONDS 0.25
#define YK_TIMING_INTERVAL_SECONDS 20e-3
#define YK_WORTH_PIECES_SECONDS 2e-3
#define YK_STALE_RUNS 16.0
#define YK_UNSETTLED 1.15

/* Pieces */
#define YK_FIRST_PIECE_PART (1.0 / 4096)
#define YK_GROWTH 4
#define YK_LONE_GROWTH 16
#define YK_LATENCIES_PER_PIECE 25.0
#define YK_SHORTEST_PART 0.03
#define YK_PROVEN_PART 0.85
#define YK_LEAST_STEAL_GAIN 0.01

#endif
