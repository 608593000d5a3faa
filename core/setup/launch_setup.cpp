#include "core/setup/launch_setup.h"
#include "core/base/text.h"

#include <algorithm>

namespace kp {
namespace {

template <auto Member>
auto* member(LaunchSetup& setup) {
    return &(setup.*Member);
}

template <auto Member>
auto* checkMember(LaunchSetup& setup) {
    return &(setup.check.*Member);
}

// clang-format off
constexpr auto settings = std::to_array<LaunchSetting>({
    {.field = SetupField::Signature, .label = "Signature", .key = "signature", .text = member<&LaunchSetup::signature>,
     .option = {OptionGroup::Launch, "--signature", "TYPES", "Of a binary's kernel: 'int n, const float* x'"}},
    {.field = SetupField::Grid, .label = "Grid", .key = "grid", .text = member<&LaunchSetup::grid>,
     .ofStep = &StepSetup::grid,
     .option = {OptionGroup::Launch, "--grid", "X[,Y[,Z]]", "Blocks, as expressions: 'cdiv(n,256)'"},
     .row = {FormSection::Shape}},
    {.field = SetupField::Block, .label = "Block", .key = "block", .text = member<&LaunchSetup::block>,
     .ofStep = &StepSetup::block,
     .option = {OptionGroup::Launch, "--block", "X[,Y[,Z]]", "Threads of a block"},
     .row = {FormSection::Shape}},
    {.field = SetupField::Cluster, .label = "Cluster", .key = "cluster", .text = member<&LaunchSetup::cluster>,
     .ofStep = &StepSetup::cluster,
     .option = {OptionGroup::Launch, "--cluster", "X[,Y[,Z]]", "Blocks of a cluster"},
     .row = {FormSection::Shape}},
    {.field = SetupField::SharedBytes, .label = "Shared memory", .key = "shared_bytes",
     .text = member<&LaunchSetup::sharedBytes>, .ofStep = &StepSetup::sharedBytes,
     .option = {OptionGroup::Launch, "--shared", "BYTES", "Dynamic shared memory of a block"},
     .row = {FormSection::Shape, "", "Shared bytes"}},
    {.field = SetupField::Repeat, .label = "Repeat", .key = "repeat", .text = member<&LaunchSetup::repeat>,
     .ofStep = &StepSetup::repeat,
     .option = {OptionGroup::Launch, "--repeat", "EXPR", "Launch this many times in a row"},
     .row = {FormSection::Repetition, "once"}},
    {.field = SetupField::Swap, .label = "Swap", .key = "swap", .text = member<&LaunchSetup::swap>,
     .ofStep = &StepSetup::swap,
     .option = {OptionGroup::Launch, "--swap", "A,B", "Buffers that change places after each launch"},
     .row = {FormSection::Repetition, "such as in, out", "Then swap"}},
    {.field = SetupField::Cycles, .label = "Cycles", .key = "cycles", .text = member<&LaunchSetup::cycles>,
     .option = {OptionGroup::Launch, "--cycles", "EXPR", "Go through all of a project's steps this many times"},
     .row = {FormSection::Cycles, "once"}},
    {.field = SetupField::BytesMoved, .label = "Bytes moved", .key = "bytes_moved",
     .text = member<&LaunchSetup::bytesMoved>,
     .option = {OptionGroup::Timing, "--bytes", "EXPR", "Bytes that a launch moves, for GB/s"}},
    {.field = SetupField::Flops, .label = "FLOPs", .key = "flops", .text = member<&LaunchSetup::flops>,
     .option = {OptionGroup::Timing, "--flops", "EXPR", "Operations of a launch, for FLOP/s"}},
    {.field = SetupField::PredictAt, .label = "Predict at", .key = "predict_at", .text = member<&LaunchSetup::predictAt>,
     .option = {OptionGroup::Prediction, "--predict-at", "NAME=EXPR,...", "Verify at the launch's sizes, and predict at these"}},
    {.field = SetupField::Reference, .label = "Reference", .key = "reference",
     .text = checkMember<&CheckSetup::reference>,
     .option = {OptionGroup::Checking, "--reference", "KERNEL", "Gives the right results; or a plain function, FILE.cu:KERNEL, FILE.py:FUNCTION, pinned or run:N"},
     .row = {FormSection::Reference}},
    {.field = SetupField::Baseline, .label = "Baseline", .key = "baseline", .text = checkMember<&CheckSetup::baseline>,
     .option = {OptionGroup::RunOnly, "--baseline", "KERNEL", "Compare the time with this one's; or FILE.cu:KERNEL, copy, pinned or run:N"},
     .row = {FormSection::Baseline}},
    {.field = SetupField::RelativeTolerance, .label = "Relative tolerance", .key = "rtol",
     .text = checkMember<&CheckSetup::relativeTolerance>,
     .option = {OptionGroup::Checking, "--rtol", "EXPR", "Relative tolerance; by default it suits the type"},
     .row = {FormSection::Reference, "suits the type", "Relative error"}},
    {.field = SetupField::AbsoluteTolerance, .label = "Absolute tolerance", .key = "atol",
     .text = checkMember<&CheckSetup::absoluteTolerance>,
     .option = {OptionGroup::Checking, "--atol", "EXPR", "Absolute tolerance"},
     .row = {FormSection::Reference, "suits the type", "Absolute error"}},
    {.field = SetupField::Pointers, .label = "Pointers", .key = "pointers", .text = member<&LaunchSetup::pointers>},
    {.field = SetupField::Variable, .label = "Variable", .key = "variables", .list = member<&LaunchSetup::variables>,
     .option = {OptionGroup::Launch, "--var", "NAME=EXPR", "A variable for the other expressions"}},
    {.field = SetupField::Slider, .label = "Slider", .key = "sliders", .list = member<&LaunchSetup::sliders>},
    {.field = SetupField::Argument, .label = "Argument", .key = "arguments", .list = member<&LaunchSetup::arguments>,
     .option = {OptionGroup::Launch, "--arg", "NAME=VALUE", "An argument: 'n=1<<20', 'x=rand(n)', 'p.scale=2'"}},
    {.field = SetupField::Padding, .label = "Padding of", .key = "padding", .list = member<&LaunchSetup::padding>},
    {.field = SetupField::Buffer, .label = "Buffer", .key = "buffers", .list = member<&LaunchSetup::buffers>},
    {.field = SetupField::Address, .label = "Address of", .key = "addresses", .list = member<&LaunchSetup::addresses>},
    {.field = SetupField::Symbol, .label = "Device variable", .key = "symbols", .list = member<&LaunchSetup::symbols>,
     .option = {OptionGroup::Launch, "--symbol", "NAME=VALUE", "A __constant__ or __device__ variable"}},
    {.field = SetupField::Recorded, .label = "Recorded", .key = "recorded", .list = member<&LaunchSetup::recorded>},
    {.field = SetupField::Writer, .label = "Writer of", .key = "writers", .list = member<&LaunchSetup::writers>},
    {.field = SetupField::Expected, .label = "Expected", .key = "expected", .list = checkMember<&CheckSetup::expected>,
     .option = {OptionGroup::Checking, "--expect", "NAME=FILE", "A file, or a formula: 'y=a*x[i]+y[i]'"}},
});
// clang-format on

std::string labelOf(SetupField field, const std::string& name) {
    return fmt::format("{}{}{}", field == SetupField::Step ? "Step" : settingOf(field).label, name.empty() ? "" : " ",
                       name);
}

} // namespace

std::span<const LaunchSetting> launchSettings() {
    return settings;
}

const LaunchSetting& settingOf(SetupField field) {
    return settings.at(std::ranges::find(settings, field, &LaunchSetting::field) - settings.begin());
}

std::string_view nameOf(FieldOrigin origin) {
    return std::array{"given", "recorded", "source", "guess"}.at(static_cast<std::size_t>(origin));
}

std::string keyOf(const FieldId& id) {
    if (id.field == SetupField::Step)
        return "step" + id.name;
    const LaunchSetting& setting = settingOf(id.field);
    if (setting.text != nullptr)
        return std::string(setting.key);
    const bool isTaken = isAmong(id.name, {"grid", "block", "cluster", "shared_bytes", "reference"});
    return isTaken ? fmt::format("{}.{}", setting.key, id.name) : id.name;
}

void markAsRecorded(LaunchSetup& setup) {
    for (const LaunchSetting& setting : launchSettings()) {
        if (setting.row.section == FormSection::Shape && !setting.textIn(setup).empty())
            setText(setup.recorded, keyOf({setting.field}), setting.textIn(setup));
    }
    for (const SetupField field : {SetupField::Argument, SetupField::Symbol}) {
        for (const NamedText& each : settingOf(field).listIn(setup))
            setText(setup.recorded, keyOf({field, each.name}), each.text);
    }
}

std::optional<FileMember> FileMember::parse(std::string_view text) {
    text = trim(text);
    for (const std::string_view ending : {".py:", ".cu:", ".cuh:", ".kpad:"}) {
        if (const auto at = text.rfind(ending); at != std::string_view::npos)
            return FileMember{std::string(text.substr(0, at + ending.size() - 1)),
                              std::string(text.substr(at + ending.size()))};
    }
    return std::nullopt;
}

SetupError::SetupError(SetupField field, std::string name, std::string problem)
    : Error(ErrorKind::BadInput, fmt::format("{}: {}", labelOf(field, name), problem)), m_field(field),
      m_name(std::move(name)), m_problem(std::move(problem)) {}

const std::string* findText(const std::vector<NamedText>& list, std::string_view name) {
    const auto found = std::find_if(list.begin(), list.end(), [&](const NamedText& each) { return each.name == name; });
    return found == list.end() ? nullptr : &found->text;
}

void setText(std::vector<NamedText>& list, std::string_view name, std::string text) {
    for (NamedText& each : list) {
        if (each.name == name) {
            each.text = std::move(text);
            return;
        }
    }
    list.push_back({std::string(name), std::move(text)});
}

} // namespace kp
