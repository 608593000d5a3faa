#include "core/run/counterpart.h"

#include "core/base/text.h"
#include "core/compile/kernel_list.h"
#include "core/project/history.h"
#include "core/setup/argument_slots.h"
#include "core/source/tokens.h"

#include <set>

namespace kp {

namespace {

constexpr std::string_view runPrefix = "run:";

std::shared_ptr<const Build> compile(const Environment& environment, const Rival& rival, const std::stop_token& stop) {
    const BuildResult built = BuildFlow(environment).build(rival.run.input, rival.run.build->target, stop);
    if (!built.build)
        throw badInput("{} does not compile: {}", rival.name, firstErrorOf(built));
    return built.build;
}

RunRecord findRecord(History& history, const PreparedRun& run, std::string_view text) {
    if (text != pinnedRivalText) {
        const auto id = parseUnsigned(trim(text.substr(runPrefix.size())));
        if (!id)
            throw badInput("A run is named by its number in the history, as in run:12.");
        return history.find(static_cast<std::int64_t>(*id));
    }
    const auto pinned = history.findPinned(run.build->sourcePath, run.kernel.name);
    if (!pinned)
        throw badInput("No run of {} is pinned. Pin one in the history first.",
                       run.build->sourcePath.filename().string());
    return *pinned;
}

Rival earlierRun(const Environment& environment, const PreparedRun& run, std::string_view text,
                 const std::stop_token& stop) {
    History history(environment.historyFile);
    const RunRecord record = findRecord(history, run, text);
    RunInputs inputs = history.inputsOf(record.id);
    Rival rival{fmt::format("run {}", record.id), run};
    if (inputs.files.empty())
        throw badInput("{} was of a binary, which the history does not keep.", rival.name);
    BuildInput& input = rival.run.input;
    input.project = std::move(inputs.project);
    input.unsavedFiles = std::move(inputs.files);
    input.isDraft = false;
    rival.run.build = compile(environment, rival, stop);
    rival.run.kernel = findKernel(rival.run.build->kernels, record.kernel);
    return rival;
}

Rival otherKernel(const Environment& environment, const PreparedRun& run, const std::string& name,
                  const std::stop_token& stop) {
    Rival rival{name, run};
    std::vector<std::string>& instances = rival.run.input.project.build.instances;
    const auto isIt = [&](const std::string& each) { return withoutSpaces(each) == withoutSpaces(name); };
    if (namesTemplateInstance(name) && std::ranges::none_of(instances, isIt) &&
        std::ranges::none_of(run.build->kernels, isIt, &Kernel::name)) {
        instances.push_back(name);
        rival.run.build = compile(environment, rival, stop);
    }
    rival.run.kernel = findKernel(rival.run.build->kernels, name);
    return rival;
}

bool areAlike(const Type& left, const Type& right) {
    if (left.kind != right.kind || left.size != right.size)
        return false;
    return left.kind == TypeKind::Pointer ? areAlike(left.element(), right.element()) : left.scalar == right.scalar;
}

/// Hands the problem of one run to another's set-up.
class Handover {
public:
    Handover(const PreparedRun& from, const Kernel& to)
        : m_from(*from.planned), m_own(m_from.steps.front().setup), m_ownSlots(argumentSlots(from.kernel)),
          m_slots(argumentSlots(to)), m_to(to) {}

    void apply(LaunchSetup& setup) {
        // Where the two name their parameters differently but take the same types, the order says which is which.
        const bool goesByPlace = !std::ranges::all_of(m_slots, [&](const ArgumentSlot& slot) {
            return argumentNamed(slot.path) != nullptr;
        }) && std::ranges::equal(m_slots, m_ownSlots, areAlike, &ArgumentSlot::type, &ArgumentSlot::type);
        setup.arguments = spreadOverSlots(m_to, withoutStaleArguments(m_to, std::move(setup.arguments)));
        for (std::size_t index = 0; index < m_slots.size(); ++index)
            giveArgument(m_slots[index], goesByPlace ? m_ownSlots[index].path : m_slots[index].path, setup);
        for (const NamedText& symbol : m_own.symbols) {
            if (std::ranges::count(m_to.variables, symbol.name, &DeviceVariable::name) > 0)
                setText(setup.symbols, symbol.name, noted(symbol.text));
        }
        if (!setup.isChain() && m_own.steps.empty()) {
            setup.repeat = m_own.repeat;
            setup.swap = renamed(m_own.swap);
            setup.cycles = m_own.cycles;
        }
        noted(setup.repeat + ' ' + setup.cycles);
        for (const NamedText& value : m_from.values) {
            if (m_usedNames.contains(value.name) && findText(m_own.variables, value.name) != nullptr)
                setText(setup.variables, value.name, value.text);
        }
        setup.seed = m_own.seed;
        setup.check = {};
        setup.bytesMoved = std::to_string(0); // So that none is guessed.
        setup.flops.clear();
    }

    /// Random data follows a buffer's name, and results are compared by it.
    void adoptBuffers(std::vector<BufferSpec>& buffers) const {
        for (BufferSpec& buffer : buffers) {
            const std::string* name = findText(m_ownNames, buffer.name);
            const auto own = std::ranges::find(m_from.plan.buffers, name != nullptr ? *name : "", &BufferSpec::name);
            if (own != m_from.plan.buffers.end() && own->isLaidOutLike(buffer) && own->symbol.empty())
                buffer = *own;
        }
    }

private:
    const std::string* argumentNamed(const std::string& name) const {
        for (const PlannedStep& step : m_from.steps) {
            if (const std::string* text = findText(step.setup.arguments, name))
                return text;
        }
        return nullptr;
    }

    void giveArgument(const ArgumentSlot& slot, const std::string& ownName, LaunchSetup& setup) {
        const std::string* text = argumentNamed(ownName);
        if (text == nullptr)
            return;
        const std::string* value = slot.type.isNumeric() ? findText(m_from.values, ownName) : nullptr;
        noted(*text);
        setText(setup.arguments, slot.path, value != nullptr ? *value : *text);
        if (value != nullptr) // It would win over the argument in the rival's expressions.
            std::erase_if(setup.variables, [&](const NamedText& variable) { return variable.name == slot.path; });
        m_ownNames.push_back({slot.path, ownName});
    }

    /// The variables that the data depends on are the problem's. The others, such as a tile's size, stay the rival's.
    std::string noted(const std::string& text) {
        for (const Token& token : tokenize(text)) {
            const std::string* definition = findText(m_own.variables, token.text);
            if (m_usedNames.emplace(token.text).second && definition != nullptr)
                noted(*definition);
        }
        return text;
    }

    std::string renamed(const std::string& names) const {
        std::string text;
        for (const Token& token : tokenize(names)) {
            const auto other = std::ranges::find(m_ownNames, token.text, &NamedText::text);
            text += other != m_ownNames.end() ? std::string_view(other->name) : token.text;
        }
        return text;
    }

    const PlannedLaunch& m_from;
    const LaunchSetup& m_own;
    std::vector<ArgumentSlot> m_ownSlots;
    std::vector<ArgumentSlot> m_slots;
    const Kernel& m_to;
    std::vector<NamedText> m_ownNames; ///< By the rival's.
    std::set<std::string> m_usedNames;
};

void planLike(const PreparedRun& run, PreparedRun& rival) {
    Project& project = rival.input.project;
    relocate(project, run.input.project.folder);
    rival.kernel = kernelToLaunch(project, rival.kernel);
    Handover handover(run, rival.kernel);
    handover.apply(project.launches[rival.kernel.name]);
    PlanContext context{.fallbacks = run.build->options.defines};
    for (const NamedText& value : run.planned->values)
        context.fallbacks.push_back({value.name, value.text});
    PlannedLaunch planned = planLaunch(project, *rival.build, rival.kernel, std::move(context));
    handover.adoptBuffers(planned.plan.buffers);
    rival.planned = std::make_shared<PlannedLaunch>(std::move(planned));
}

} // namespace

std::optional<Rival> findRival(const Environment& environment, const PreparedRun& run, SetupField role,
                               const std::stop_token& stop) {
    const CheckSetup& check = run.planned->steps.front().setup.check;
    const std::string text(trim(role == SetupField::Reference ? check.reference : check.baseline));
    if (text.empty())
        return std::nullopt;
    try {
        const bool isEarlier = text == pinnedRivalText || (text.starts_with(runPrefix) && !text.starts_with("run::"));
        Rival rival = isEarlier ? earlierRun(environment, run, text, stop) : otherKernel(environment, run, text, stop);
        concerning(rival.name, [&] { planLike(run, rival.run); });
        return rival;
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::BadInput)
            throw;
        throw SetupError(role, "", error.what());
    }
}

std::string rivalTextOf(std::int64_t runId) {
    return fmt::format("{}{}", runPrefix, runId);
}

} // namespace kp
