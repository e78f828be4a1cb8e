/* Answering a clGet...Info call. */
#ifndef YK_ICD_ANSWER_H
#define YK_ICD_ANSWER_H

#include <string.h>

#include <CL/cl.h>

/* The call's last three arguments. */
typedef struct yk_reply {
    size_t room;
    void *to;
    size_t *size;
} yk_reply;

static inline cl_int yk_answer(yk_reply reply, const void *value, size_t size)
{
    if (reply.to && reply.room < size)
        return CL_INVALID_VALUE;
    if (reply.to && size)
        memcpy(reply.to, value, size);
    if (reply.size)
        *reply.size = size;
    return CL_SUCCESS;
}

/* NULL is answered as "". */
static inline cl_int yk_answer_text(yk_reply reply, const char *text)
{
    return text ? yk_answer(reply, text, strlen(text) + 1) : yk_answer(reply, "", 1);
}

#define YK_ANSWER(reply, type, value) yk_answer(reply, (const void *)&(type){value}, sizeof(type))

#endif
