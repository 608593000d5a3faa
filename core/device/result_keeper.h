#pragma once

#include "core/base/members.h"
#include "core/data/thumbnail.h"
#include "core/device/check_plan.h"
#include "core/device/plan_runner.h"

#include <list>
#include <map>
#include <memory>

namespace kp {

/// Which values of a buffer are meant.
enum class BufferLayer { After, Before, Change, Expected, Deviation };

constexpr auto enumNames(BufferLayer /*tag*/) {
    using enum BufferLayer;
    return EnumNames<BufferLayer, 5>{
        {{After, "after"}, {Before, "before"}, {Change, "change"}, {Expected, "expected"}, {Deviation, "deviation"}}};
}

struct BufferView {
    std::size_t buffer = 0;
    BufferLayer layer = BufferLayer::After;
    PictureLayout layout;

    bool operator==(const BufferView&) const = default;
};
KP_MEMBERS(BufferView, buffer, layer, layout)

/// What something other than a kernel has left in a plan's buffers.
struct GivenResults {
    std::vector<BufferSpec> buffers;
    std::vector<bool> isWritten; ///< The contents of the others do not count.
};
KP_MEMBERS(GivenResults, buffers, isWritten)

/// Checks, sums up and shrinks a device's results where they lie, so that only the answers travel.
/// Each call throws Error where no completed launch is at hand, and when asked to stop.
class ResultKeeper {
public:
    explicit ResultKeeper(PlanRunner& runner) : m_runner(runner) {}

    RunResult launch(const LaunchPlan& plan, const RunControl& control);

    /// Copies what the last launch wrote, or else what is given, as a reference for later ones. The last few are kept.
    void keep(const std::string& id, const std::optional<GivenResults>& given, const std::stop_token& stop);
    bool holds(const std::string& id);

    /// Afterwards the layers Expected and Deviation can be read.
    CheckOutcome check(const CheckPlan& plan, const std::stop_token& stop);

    /// For the layers that are no differences.
    Bytes read(std::size_t buffer, BufferLayer layer, std::uint64_t offset, std::uint64_t count);
    ValueSummary summarize(const BufferView& view, std::size_t mostBins, const std::stop_token& stop);
    std::vector<double> thumbnail(const BufferView& view, const Viewport& viewport, const std::stop_token& stop);

private:
    using Contents = std::shared_ptr<const Bytes>;

    struct Reference {
        std::string id;
        std::vector<BufferSpec> specs;
        std::vector<Contents> contents; ///< Null for a buffer that it left as it was.
    };

    /// Expected contents, with all that they were computed from.
    struct Computed {
        BufferSpec spec;
        std::vector<BufferSpec> inputs;
        Contents contents;
    };

    const BufferSpec& specOf(std::size_t buffer) const;
    ByteReader readerOf(std::size_t buffer, BufferLayer layer);
    ValueSource sourceOf(const BufferView& view);
    Contents copyOf(std::size_t buffer, Moment moment, const std::stop_token& stop);
    Computed compute(const BufferSpec& expected, const std::stop_token& stop);
    BufferCheck compare(std::size_t buffer, Contents expected, std::string against, const Tolerance& tolerance,
                        bool hasBitFields, const std::stop_token& stop);
    void compareWithReference(const CheckPlan& plan, CheckOutcome& outcome, const std::stop_token& stop);
    void seekNotFinite(CheckOutcome& outcome, const std::stop_token& stop);

    PlanRunner& m_runner;
    std::vector<BufferSpec> m_specs;
    std::vector<bool> m_isWritten;
    std::map<std::size_t, Contents> m_expected;
    std::list<Reference> m_references; ///< The most recently used comes first.
    std::vector<Computed> m_computed;  ///< Those of the last check, since the next is likely to want the same.
};

} // namespace kp
