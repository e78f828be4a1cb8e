/* Yoke runs one OpenCL kernel across every device of a machine. This header brings in the whole API except
 * the raw OpenCL handles (<yoke/opencl.h>) and MPI (<yoke/mpi.h>). */
#ifndef YOKE_YOKE_H
#define YOKE_YOKE_H

#include <yoke/analysis.h>
#include <yoke/balancer.h>
#include <yoke/buffer.h>
#include <yoke/config.h>
#include <yoke/device.h>
#include <yoke/kernel.h>
#include <yoke/manager.h>
#include <yoke/primitives.h>
#include <yoke/report.h>
#include <yoke/run.h>
#include <yoke/sizes.h>
#include <yoke/stats.h>
#include <yoke/status.h>
#include <yoke/types.h>

#endif
