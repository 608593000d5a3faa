#include "core/base/bytes.h"
#include "core/gpu/hardware_counters.h"
#include "core/toolkit/cupti_api.h"
#include "core/toolkit/driver_api.h"

#include <algorithm>
#include <cmath>
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

namespace kp {
namespace {

/// Nsight Compute shows the same metrics under the same names.
constexpr std::array<std::pair<Counter, const char*>, 12> counterMetrics{
    {{Counter::Issue, "sm__issue_active.avg.pct_of_peak_sustained_elapsed"},
     {Counter::Float, "sm__pipe_fma_cycles_active.avg.pct_of_peak_sustained_elapsed"},
     {Counter::Integer, "sm__pipe_alu_cycles_active.avg.pct_of_peak_sustained_elapsed"},
     {Counter::Double, "sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_elapsed"},
     {Counter::Special, "sm__inst_executed_pipe_xu.avg.pct_of_peak_sustained_elapsed"},
     {Counter::Tensor, "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed"},
     {Counter::L1, "l1tex__throughput.avg.pct_of_peak_sustained_elapsed"},
     {Counter::L2, "lts__throughput.avg.pct_of_peak_sustained_elapsed"},
     {Counter::Memory, "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed"},
     {Counter::L1Hits, "l1tex__t_sector_hit_rate.pct"},
     {Counter::L2Hits, "lts__t_sector_hit_rate.pct"},
     {Counter::Occupancy, "sm__warps_active.avg.pct_of_peak_sustained_active"}}};

struct ProfilerApi : CuptiLibrary {
    KP_IMPORT(cuptiDeviceGetChipName);
    KP_IMPORT(cuptiProfilerDeInitialize);
    KP_IMPORT(cuptiProfilerGetCounterAvailability);
    KP_IMPORT(cuptiProfilerHostConfigAddMetrics);
    KP_IMPORT(cuptiProfilerHostDeinitialize);
    KP_IMPORT(cuptiProfilerHostEvaluateToGpuValues);
    KP_IMPORT(cuptiProfilerHostGetConfigImage);
    KP_IMPORT(cuptiProfilerHostGetConfigImageSize);
    KP_IMPORT(cuptiProfilerHostInitialize);
    KP_IMPORT(cuptiProfilerInitialize);
    KP_IMPORT(cuptiRangeProfilerCounterDataImageInitialize);
    KP_IMPORT(cuptiRangeProfilerDecodeData);
    KP_IMPORT(cuptiRangeProfilerDisable);
    KP_IMPORT(cuptiRangeProfilerEnable);
    KP_IMPORT(cuptiRangeProfilerGetCounterDataSize);
    KP_IMPORT(cuptiRangeProfilerSetConfig);
    KP_IMPORT(cuptiRangeProfilerStart);
    KP_IMPORT(cuptiRangeProfilerStop);
};

class ProfilerSession {
public:
    explicit ProfilerSession(const ProfilerApi& api) : m_api(api) {
        CUpti_Profiler_Initialize_Params start{CUpti_Profiler_Initialize_Params_STRUCT_SIZE};
        KP_CUPTI(api, cuptiProfilerInitialize, start);
    }
    ProfilerSession(const ProfilerSession&) = delete;
    ProfilerSession& operator=(const ProfilerSession&) = delete;
    ~ProfilerSession() {
        CUpti_Profiler_DeInitialize_Params end{CUpti_Profiler_DeInitialize_Params_STRUCT_SIZE};
        m_api.cuptiProfilerDeInitialize(&end);
    }

private:
    const ProfilerApi& m_api;
};

/// Knows which counters of a chip make up each metric.
class MetricEvaluator {
public:
    MetricEvaluator(const ProfilerApi& api, CUcontext context, unsigned device) : m_api(api) {
        CUpti_Device_GetChipName_Params chip{CUpti_Device_GetChipName_Params_STRUCT_SIZE, nullptr, device};
        KP_CUPTI(api, cuptiDeviceGetChipName, chip);
        CUpti_Profiler_GetCounterAvailability_Params availability{
            CUpti_Profiler_GetCounterAvailability_Params_STRUCT_SIZE, nullptr, context};
        KP_CUPTI(api, cuptiProfilerGetCounterAvailability, availability);
        m_available.resize(availability.counterAvailabilityImageSize);
        availability.pCounterAvailabilityImage = m_available.data();
        KP_CUPTI(api, cuptiProfilerGetCounterAvailability, availability);
        CUpti_Profiler_Host_Initialize_Params host{CUpti_Profiler_Host_Initialize_Params_STRUCT_SIZE, nullptr,
                                                   CUPTI_PROFILER_TYPE_RANGE_PROFILER, chip.pChipName,
                                                   m_available.data()};
        KP_CUPTI(api, cuptiProfilerHostInitialize, host);
        m_host = host.pHostObject;
    }
    MetricEvaluator(const MetricEvaluator&) = delete;
    MetricEvaluator& operator=(const MetricEvaluator&) = delete;
    ~MetricEvaluator() {
        CUpti_Profiler_Host_Deinitialize_Params host{CUpti_Profiler_Host_Deinitialize_Params_STRUCT_SIZE, nullptr,
                                                     m_host};
        m_api.cuptiProfilerHostDeinitialize(&host);
    }

    /// False for one that the chip lacks.
    bool add(const char* metric) {
        CUpti_Profiler_Host_ConfigAddMetrics_Params added{CUpti_Profiler_Host_ConfigAddMetrics_Params_STRUCT_SIZE,
                                                          nullptr, m_host, &metric, 1};
        return m_api.cuptiProfilerHostConfigAddMetrics(&added) == CUPTI_SUCCESS;
    }

    Bytes configuration() const {
        CUpti_Profiler_Host_GetConfigImageSize_Params size{CUpti_Profiler_Host_GetConfigImageSize_Params_STRUCT_SIZE,
                                                           nullptr, m_host};
        KP_CUPTI(m_api, cuptiProfilerHostGetConfigImageSize, size);
        Bytes image(size.configImageSize);
        CUpti_Profiler_Host_GetConfigImage_Params contents{CUpti_Profiler_Host_GetConfigImage_Params_STRUCT_SIZE,
                                                           nullptr, m_host, image.size(), image.data()};
        KP_CUPTI(m_api, cuptiProfilerHostGetConfigImage, contents);
        return image;
    }

    std::vector<double> evaluate(std::span<const char*> metrics, ByteView counted) const {
        std::vector<double> values(metrics.size());
        CUpti_Profiler_Host_EvaluateToGpuValues_Params evaluation{
            .structSize = CUpti_Profiler_Host_EvaluateToGpuValues_Params_STRUCT_SIZE,
            .pHostObject = m_host,
            .pCounterDataImage = counted.data(),
            .counterDataImageSize = counted.size(),
            .ppMetricNames = metrics.data(),
            .numMetrics = metrics.size(),
            .pMetricValues = values.data()};
        KP_CUPTI(m_api, cuptiProfilerHostEvaluateToGpuValues, evaluation);
        return values;
    }

private:
    const ProfilerApi& m_api;
    Bytes m_available;
    CUpti_Profiler_Host_Object* m_host = nullptr;
};

/// Holds the GPU's counters for as long as it lives.
class RangeProfiler {
public:
    RangeProfiler(const ProfilerApi& api, CUcontext context) : m_api(api) {
        CUpti_RangeProfiler_Enable_Params enabled{CUpti_RangeProfiler_Enable_Params_STRUCT_SIZE, nullptr, context};
        KP_CUPTI(api, cuptiRangeProfilerEnable, enabled);
        m_profiler = enabled.pRangeProfilerObject;
    }
    RangeProfiler(const RangeProfiler&) = delete;
    RangeProfiler& operator=(const RangeProfiler&) = delete;
    ~RangeProfiler() {
        CUpti_RangeProfiler_Disable_Params disabled{CUpti_RangeProfiler_Disable_Params_STRUCT_SIZE, nullptr,
                                                    m_profiler};
        m_api.cuptiRangeProfilerDisable(&disabled);
    }

    /// What it gives lasts as long as this.
    ByteView count(std::span<const char*> metrics, Bytes configuration, const Replay& replay) {
        m_configuration = std::move(configuration);
        makeRoomFor(metrics);
        CUpti_RangeProfiler_SetConfig_Params setting{.structSize = CUpti_RangeProfiler_SetConfig_Params_STRUCT_SIZE,
                                                     .pRangeProfilerObject = m_profiler,
                                                     .configSize = m_configuration.size(),
                                                     .pConfig = m_configuration.data(),
                                                     .counterDataImageSize = m_counted.size(),
                                                     .pCounterDataImage = m_counted.data(),
                                                     .range = CUPTI_AutoRange,
                                                     .replayMode = CUPTI_UserReplay,
                                                     .maxRangesPerPass = 1,
                                                     .numNestingLevels = 1,
                                                     .minNestingLevel = 1,
                                                     .targetNestingLevel = 1};
        KP_CUPTI(m_api, cuptiRangeProfilerSetConfig, setting);
        CUpti_RangeProfiler_Start_Params start{CUpti_RangeProfiler_Start_Params_STRUCT_SIZE, nullptr, m_profiler};
        CUpti_RangeProfiler_Stop_Params stop{CUpti_RangeProfiler_Stop_Params_STRUCT_SIZE, nullptr, m_profiler};
        CUpti_RangeProfiler_DecodeData_Params decoding{CUpti_RangeProfiler_DecodeData_Params_STRUCT_SIZE, nullptr,
                                                       m_profiler};
        while (stop.isAllPassSubmitted == 0) {
            replay([&] { KP_CUPTI(m_api, cuptiRangeProfilerStart, start); },
                   [&] { KP_CUPTI(m_api, cuptiRangeProfilerStop, stop); });
        }
        KP_CUPTI(m_api, cuptiRangeProfilerDecodeData, decoding);
        return m_counted;
    }

private:
    void makeRoomFor(std::span<const char*> metrics) {
        CUpti_RangeProfiler_GetCounterDataSize_Params size{
            .structSize = CUpti_RangeProfiler_GetCounterDataSize_Params_STRUCT_SIZE,
            .pRangeProfilerObject = m_profiler,
            .pMetricNames = metrics.data(),
            .numMetrics = metrics.size(),
            .maxNumOfRanges = 1,
            .maxNumRangeTreeNodes = 1};
        KP_CUPTI(m_api, cuptiRangeProfilerGetCounterDataSize, size);
        m_counted.resize(size.counterDataSize);
        CUpti_RangeProfiler_CounterDataImage_Initialize_Params image{
            CUpti_RangeProfiler_CounterDataImage_Initialize_Params_STRUCT_SIZE, nullptr, m_profiler, m_counted.size(),
            m_counted.data()};
        KP_CUPTI(m_api, cuptiRangeProfilerCounterDataImageInitialize, image);
    }

    const ProfilerApi& m_api;
    CUpti_RangeProfiler_Object* m_profiler = nullptr;
    Bytes m_configuration;
    Bytes m_counted;
};

} // namespace

std::vector<CounterValue> readUnitCounters(const fs::path& cupti, unsigned device, const Replay& replay) {
    const ProfilerApi api{{SharedLibrary(cupti)}};
    CUcontext context = nullptr;
    KP_CUDA(cuCtxGetCurrent, &context);
    const ProfilerSession session(api);
    MetricEvaluator evaluator(api, context, device);
    std::vector<CounterValue> values;
    std::vector<const char*> metrics;
    for (const auto& [counter, metric] : counterMetrics) {
        if (evaluator.add(metric)) {
            values.push_back({counter});
            metrics.push_back(metric);
        }
    }
    RangeProfiler profiler(api, context);
    const std::vector<double> percents =
        evaluator.evaluate(metrics, profiler.count(metrics, evaluator.configuration(), replay));
    for (std::size_t index = 0; index < values.size(); ++index)
        values[index].share = std::clamp(percents[index] / 100, 0.0, 1.0);
    std::erase_if(values, [](const CounterValue& each) { return std::isnan(each.share); });
    return values;
}

} // namespace kp
