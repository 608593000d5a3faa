#include "core/gpu/cupti_tracer.h"

#include "core/gpu/service_kernels.h"
#include "core/toolkit/cupti_api.h"

#include <algorithm>
#include <map>
#include <mutex>

namespace kp {
namespace {

CUpti_ActivityKind kindOf(CuptiTracer::Mode mode) {
    return mode == CuptiTracer::Mode::Serial ? CUPTI_ACTIVITY_KIND_KERNEL : CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
}

/// Later versions of the record only add fields at its end.
using KernelRecord = CUpti_ActivityKernel9;

/// CUPTI's callbacks carry no pointer of ours, and may come on a thread of its own.
struct Collector {
    static constexpr std::size_t bufferWords = 32U << 10U;

    std::mutex mutex;
    const CuptiApi* api = nullptr;
    std::map<void*, std::vector<std::uint64_t>> lentBuffers;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> spans; ///< The start and the end of each launch.

    static Collector& instance() {
        static Collector collector;
        return collector;
    }

    static void CUPTIAPI lendBuffer(std::uint8_t** buffer, std::size_t* size, std::size_t* mostRecords) {
        std::vector<std::uint64_t> words(bufferWords);
        *buffer = reinterpret_cast<std::uint8_t*>(words.data());
        *size = words.size() * sizeof(std::uint64_t);
        *mostRecords = 0;
        const std::scoped_lock lock(instance().mutex);
        instance().lentBuffers.emplace(*buffer, std::move(words));
    }

    static void CUPTIAPI takeBufferBack(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                                        std::size_t /*size*/, std::size_t filled) {
        Collector& self = instance();
        const std::scoped_lock lock(self.mutex);
        CUpti_Activity* record = nullptr;
        while (self.api != nullptr && self.api->cuptiActivityGetNextRecord(buffer, filled, &record) == CUPTI_SUCCESS) {
            const auto* kernel = reinterpret_cast<const KernelRecord*>(record);
            const bool isKernel =
                record->kind == CUPTI_ACTIVITY_KIND_KERNEL || record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
            if (isKernel && kernel->start != 0 && kernel->end >= kernel->start && kernel->name != nullptr &&
                !std::string_view(kernel->name).starts_with(ServiceKernels::namePrefix))
                self.spans.emplace_back(+kernel->start, +kernel->end);
        }
        self.lentBuffers.erase(buffer);
    }
};

void attach(const CuptiApi* api) {
    const std::scoped_lock lock(Collector::instance().mutex);
    Collector::instance().api = api;
}

} // namespace

CuptiTracer::CuptiTracer(const fs::path& library)
    : m_api(std::make_unique<CuptiApi>(CuptiApi{{SharedLibrary(library)}})) {
    m_api->check(m_api->cuptiActivityRegisterCallbacks(Collector::lendBuffer, Collector::takeBufferBack),
                 "cuptiActivityRegisterCallbacks");
    attach(m_api.get());
}

CuptiTracer::~CuptiTracer() {
    attach(nullptr);
}

CuptiTracer::Session::Session(const CuptiTracer& tracer, Mode mode) : m_api(*tracer.m_api), m_mode(mode) {
    takeDurations(); // Any that a stopped session left.
    m_api.check(m_api.cuptiActivityEnable(kindOf(m_mode)), "cuptiActivityEnable");
}

CuptiTracer::Session::~Session() {
    m_api.cuptiActivityDisable(kindOf(m_mode)); // Should it fail, later launches are merely traced for nothing.
}

std::vector<double> CuptiTracer::Session::takeDurations() const {
    m_api.check(m_api.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED), "cuptiActivityFlushAll");
    const std::scoped_lock lock(Collector::instance().mutex);
    auto spans = std::exchange(Collector::instance().spans, {});
    std::sort(spans.begin(), spans.end());
    std::vector<double> durations;
    durations.reserve(spans.size());
    for (const auto& [start, end] : spans)
        durations.push_back(static_cast<double>(end - start) / 1000);
    return durations;
}

} // namespace kp
