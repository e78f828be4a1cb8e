/* One piece on one device: bring its rows, launch, wait, and record where its results are. */
#ifndef YK_RUN_PIECE_H
#define YK_RUN_PIECE_H

#include "run/state.h"

/* One of the threads that drive a lane. */
typedef struct yk_stream {
    yk_run *run;
    yk_lane *lane;
    size_t index;
    cl_command_queue queue;        /* for passing windows; NULL until one is needed */
    yk_spare *spares[YK_MAX_ARGS]; /* by use; valid once there is a queue */
} yk_stream;

typedef struct yk_outcome {
    size_t done; /* items from the piece's first on; the caller postpones the others */
    double kernel_seconds;
    bool cold;
} yk_outcome;

yoke_status yk_run_piece(yk_stream *stream, yk_span items, double expected_seconds, yk_outcome *outcome);

/* Gives back the stream's spares. */
void yk_stream_close(yk_stream *stream);

#endif
