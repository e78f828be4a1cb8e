/* Each file keeps its OpenCL calls to itself, and puts them in the dispatch table by one of these. */
#ifndef YK_ICD_SLOTS_H
#define YK_ICD_SLOTS_H

#include "icd/object.h"

void yk_fill_with_refusals(cl_icd_dispatch *table);
void yk_add_platform_calls(cl_icd_dispatch *table);
void yk_add_device_calls(cl_icd_dispatch *table);
void yk_add_context_calls(cl_icd_dispatch *table);
void yk_add_queue_calls(cl_icd_dispatch *table);
void yk_add_event_calls(cl_icd_dispatch *table);
void yk_add_memory_calls(cl_icd_dispatch *table);
void yk_add_transfer_calls(cl_icd_dispatch *table);
void yk_add_map_calls(cl_icd_dispatch *table);
void yk_add_program_calls(cl_icd_dispatch *table);
void yk_add_build_calls(cl_icd_dispatch *table);
void yk_add_kernel_calls(cl_icd_dispatch *table);
void yk_add_launch_calls(cl_icd_dispatch *table);

#endif
