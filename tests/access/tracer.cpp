// A plugin for Oclgrind that reports every access to global memory.
#include <oclgrind/Context.h>
#include <oclgrind/KernelInvocation.h>
#include <oclgrind/Memory.h>
#include <oclgrind/Plugin.h>
#include <oclgrind/WorkGroup.h>
#include <oclgrind/WorkItem.h>

#include "tracer.h"

using namespace oclgrind;

extern "C" {
trace_callback trace_listener;
}

namespace
{

class Tracer : public Plugin
{
  public:
    using Plugin::Plugin;

    bool isThreadSafe() const override
    {
        return false;
    }

    void kernelBegin(const KernelInvocation *invocation) override
    {
        offset = invocation->getGlobalOffset();
    }

    void memoryAllocated(const Memory *memory, size_t address, size_t size, cl_mem_flags,
                         const uint8_t *) override
    {
        report(memory, TRACE_ALLOCATION, address, size, Size3(), Size3());
    }

    void memoryLoad(const Memory *memory, const WorkItem *item, size_t address, size_t size) override
    {
        report(memory, TRACE_READ, address, size, item);
    }

    void memoryLoad(const Memory *memory, const WorkGroup *group, size_t address, size_t size) override
    {
        report(memory, TRACE_READ, address, size, group);
    }

    void memoryStore(const Memory *memory, const WorkItem *item, size_t address, size_t size,
                     const uint8_t *) override
    {
        report(memory, TRACE_WRITE, address, size, item);
    }

    void memoryStore(const Memory *memory, const WorkGroup *group, size_t address, size_t size,
                     const uint8_t *) override
    {
        report(memory, TRACE_WRITE, address, size, group);
    }

    // Every atomic loads, whether or not it then stores.
    void memoryAtomicLoad(const Memory *memory, const WorkItem *item, AtomicOp, size_t address,
                          size_t size) override
    {
        report(memory, TRACE_ATOMIC, address, size, item);
    }

  private:
    Size3 offset;

    static void report(const Memory *memory, trace_kind kind, size_t address, size_t size, const Size3 &first,
                       const Size3 &count)
    {
        trace_event event = {kind, address, size, {first.x, first.y, first.z}, {count.x, count.y, count.z}};
        if (trace_listener && memory->getAddressSpace() == AddrSpaceGlobal)
            trace_listener(&event);
    }

    static void report(const Memory *memory, trace_kind kind, size_t address, size_t size,
                       const WorkItem *item)
    {
        report(memory, kind, address, size, item->getGlobalID(), Size3(1, 1, 1));
    }

    void report(const Memory *memory, trace_kind kind, size_t address, size_t size,
                const WorkGroup *group) const
    {
        Size3 first = offset;
        for (unsigned d = 0; d < 3; d++)
            first[d] += group->getGroupID()[d] * group->getGroupSize()[d];
        report(memory, kind, address, size, first, group->getGroupSize());
    }
};

std::map<const Context *, Tracer> tracers;

} // namespace

extern "C" void initializePlugins(Context *context)
{
    context->registerPlugin(&tracers.emplace(context, context).first->second);
}

extern "C" void releasePlugins(Context *context)
{
    context->unregisterPlugin(&tracers.at(context));
    tracers.erase(context);
}
