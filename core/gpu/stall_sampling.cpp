#include "core/base/units.h"
#include "core/gpu/hardware_counters.h"
#include "core/toolkit/cupti_api.h"
#include "core/toolkit/driver_api.h"

#include <cupti_pcsampling.h>

#include <map>

namespace kp {
namespace {

struct SamplingApi : CuptiLibrary {
    KP_IMPORT(cuptiFinalize);
    KP_IMPORT(cuptiPCSamplingDisable);
    KP_IMPORT(cuptiPCSamplingEnable);
    KP_IMPORT(cuptiPCSamplingGetData);
    KP_IMPORT(cuptiPCSamplingGetNumStallReasons);
    KP_IMPORT(cuptiPCSamplingGetStallReasons);
    KP_IMPORT(cuptiPCSamplingSetConfigurationAttribute);
    KP_IMPORT(cuptiPCSamplingStart);
    KP_IMPORT(cuptiPCSamplingStop);
};

/// Each multiprocessor notes, at a fixed interval, where one of its warps is and why it waits.
class StallSampler {
public:
    StallSampler(const SamplingApi& api, CUcontext context) : m_api(api), m_context(context) {
        CUpti_PCSamplingEnableParams enabled{CUpti_PCSamplingEnableParamsSize, nullptr, context};
        KP_CUPTI(api, cuptiPCSamplingEnable, enabled);
    }
    StallSampler(const StallSampler&) = delete;
    StallSampler& operator=(const StallSampler&) = delete;
    ~StallSampler() {
        CUpti_PCSamplingDisableParams disabled{CUpti_PCSamplingDisableParamsSize, nullptr, m_context};
        m_api.cuptiPCSamplingDisable(&disabled);
    }

    std::vector<StallSamples> sample(const Replay& replay) {
        constexpr std::uint64_t enoughSamples = 50'000;
        constexpr double mostMilliseconds = 500;
        configure();
        CUpti_PCSamplingStartParams start{CUpti_PCSamplingStartParamsSize, nullptr, m_context};
        CUpti_PCSamplingStopParams stop{CUpti_PCSamplingStopParamsSize, nullptr, m_context};
        for (const Stopwatch watch; m_total < enoughSamples && watch.milliseconds() < mostMilliseconds;) {
            replay([&] { KP_CUPTI(m_api, cuptiPCSamplingStart, start); },
                   [&] { KP_CUPTI(m_api, cuptiPCSamplingStop, stop); });
            collect();
        }
        std::vector<StallSamples> samples;
        samples.reserve(m_counts.size());
        for (const auto& [place, count] : m_counts)
            samples.push_back({std::get<0>(place), std::get<1>(place), std::get<2>(place), count});
        return samples;
    }

private:
    /// Gives the numbers of all reasons.
    std::vector<std::uint32_t> nameReasons() {
        constexpr std::string_view prefix = "smsp__pcsamp_warps_issue_stalled_";
        std::size_t count = 0;
        CUpti_PCSamplingGetNumStallReasonsParams number{CUpti_PCSamplingGetNumStallReasonsParamsSize, nullptr,
                                                        m_context, &count};
        KP_CUPTI(m_api, cuptiPCSamplingGetNumStallReasons, number);
        std::vector<std::uint32_t> indices(count);
        std::vector<std::array<char, CUPTI_STALL_REASON_STRING_SIZE>> texts(count);
        std::vector<char*> names;
        names.reserve(count);
        for (auto& text : texts)
            names.push_back(text.data());
        CUpti_PCSamplingGetStallReasonsParams reasons{
            CUpti_PCSamplingGetStallReasonsParamsSize, nullptr, m_context, count, indices.data(), names.data()};
        KP_CUPTI(m_api, cuptiPCSamplingGetStallReasons, reasons);
        for (std::size_t index = 0; index < count; ++index) {
            // The others are totals, or count a part of these a second time.
            if (const std::string_view name = names[index]; name.starts_with(prefix) && !name.ends_with("_not_issued"))
                m_reasons[indices[index]] = name.substr(prefix.size());
        }
        return indices;
    }

    void configure() {
        constexpr std::size_t placesAtOnce = 4096;
        constexpr std::uint32_t periodExponent = 10; // Of two, in cycles.
        std::vector<std::uint32_t> reasons = nameReasons();
        m_stalls.resize(placesAtOnce * reasons.size());
        for (std::size_t place = 0; place < placesAtOnce; ++place)
            m_places.push_back(
                {.size = sizeof(CUpti_PCSamplingPCData), .stallReason = &m_stalls[place * reasons.size()]});
        m_data = {.size = sizeof m_data, .collectNumPcs = m_places.size(), .pPcData = m_places.data()};
        auto settings = std::to_array<CUpti_PCSamplingConfigurationInfo>(
            {{CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD, {}, {.samplingPeriodData = {periodExponent}}},
             {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_STALL_REASON,
              {},
              {.stallReasonData = {reasons.size(), reasons.data()}}},
             {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_COLLECTION_MODE,
              {},
              {.collectionModeData = {CUPTI_PC_SAMPLING_COLLECTION_MODE_KERNEL_SERIALIZED}}},
             {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_ENABLE_START_STOP_CONTROL,
              {},
              {.enableStartStopControlData = {1}}},
             {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER,
              {},
              {.samplingDataBufferData = {&m_data}}}});
        CUpti_PCSamplingConfigurationInfoParams configuration{CUpti_PCSamplingConfigurationInfoParamsSize, nullptr,
                                                              m_context, settings.size(), settings.data()};
        KP_CUPTI(m_api, cuptiPCSamplingSetConfigurationAttribute, configuration);
    }

    /// CUPTI fills the buffer at the end of a range, and again each time that it is asked for more.
    void collect() {
        CUpti_PCSamplingGetDataParams request{CUpti_PCSamplingGetDataParamsSize, nullptr, m_context, &m_data};
        emptyBuffer();
        do {
            KP_CUPTI(m_api, cuptiPCSamplingGetData, request);
            emptyBuffer();
        } while (m_data.remainingNumPcs > 0);
    }

    void emptyBuffer() {
        for (const CUpti_PCSamplingPCData& place : std::span(m_places).first(m_data.totalNumPcs)) {
            for (const auto& [reason, count] : std::span(place.stallReason, place.stallReasonCount)) {
                if (const auto name = m_reasons.find(reason);
                    name != m_reasons.end() && place.functionName != nullptr) {
                    m_counts[{place.functionName, place.pcOffset, name->second}] += count;
                    m_total += count;
                }
            }
        }
        m_data.totalNumPcs = 0;
    }

    const SamplingApi& m_api;
    CUcontext m_context;
    std::map<std::uint32_t, std::string> m_reasons;
    std::vector<CUpti_PCSamplingStallReason> m_stalls;
    std::vector<CUpti_PCSamplingPCData> m_places;
    CUpti_PCSamplingData m_data{};
    std::map<std::tuple<std::string, std::uint64_t, std::string>, std::uint64_t> m_counts;
    std::uint64_t m_total = 0;
};

} // namespace

std::vector<StallSamples> sampleStalls(const fs::path& cupti, const Replay& replay) {
    const SamplingApi api{{SharedLibrary(cupti)}};
    // Once it has traced or profiled, CUPTI takes every sample for one of a kernel that is not the user's.
    api.check(api.cuptiFinalize(), "cuptiFinalize");
    CUcontext context = nullptr;
    KP_CUDA(cuCtxGetCurrent, &context);
    return StallSampler(api, context).sample(replay);
}

} // namespace kp
