#include "core/run/reference.h"

#include "core/base/text.h"
#include "core/compile/kernel_list.h"
#include "core/expr/call_text.h"
#include "core/run/run_history.h"
#include "core/setup/argument_slots.h"
#include "core/setup/launch_scope.h"
#include "core/source/tokens.h"

#include <set>

namespace kp {

namespace {

constexpr std::string_view runPrefix = "run:";

std::shared_ptr<const Build> compile(BuildFlow& builds, const Counterpart& counterpart, const std::stop_token& stop) {
    const BuildResult built = builds.build(counterpart.run.input, counterpart.run.build->target, stop);
    if (!built.build)
        throw badInput("{} does not compile: {}", counterpart.name, firstErrorOf(built));
    return built.build;
}

RunRecord findRecord(History& history, const RunRequest& run, std::string_view text) {
    if (text != pinnedRunText) {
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

Counterpart earlierRun(BuildFlow& builds, const RunRequest& run, std::string_view text, const std::stop_token& stop) {
    History history(builds.environment().historyFile);
    const RunRecord record = findRecord(history, run, text);
    return {fmt::format("run {}", record.id), recallRun(builds, history, record, run, stop)};
}

Counterpart otherKernel(BuildFlow& builds, const RunRequest& run, const std::string& name,
                        const std::stop_token& stop) {
    Counterpart counterpart{name, run};
    std::vector<std::string>& instances = counterpart.run.input.project.build.instances;
    const auto isIt = [&](const std::string& each) { return withoutSpaces(each) == withoutSpaces(name); };
    if (namesTemplateInstance(name) && std::ranges::none_of(instances, isIt) &&
        std::ranges::none_of(run.build->kernels, isIt, &Kernel::name)) {
        instances.push_back(name);
        counterpart.run.build = compile(builds, counterpart, stop);
    }
    counterpart.run.kernel = findKernel(counterpart.run.build->kernels, name);
    return counterpart;
}

bool areAlike(const Type& left, const Type& right) {
    if (left.kind != right.kind || left.size != right.size)
        return false;
    return left.kind == TypeKind::Pointer ? areAlike(left.element(), right.element()) : left.scalar == right.scalar;
}

/// Hands the problem of one run to another's set-up.
class Handover {
public:
    Handover(const RunRequest& from, const Kernel& to)
        : m_from(*from.planned), m_own(m_from.steps.front().setup), m_ownSlots(argumentSlots(from.kernel)),
          m_slots(argumentSlots(to)), m_to(to) {}

    void apply(LaunchSetup& setup) {
        const std::vector<std::string> partners = partnersOfSlots();
        setup.arguments = spreadOverSlots(m_to, withoutStaleArguments(m_to, std::move(setup.arguments)));
        for (std::size_t index = 0; index < m_slots.size(); ++index)
            giveArgument(m_slots[index], partners[index], setup);
        for (const NamedText& symbol : m_own.symbols) {
            if (std::ranges::count(m_to.variables, symbol.name, &DeviceVariable::name) > 0)
                setText(setup.symbols, symbol.name, noted(symbol.text));
        }
        givePointers(setup);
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
    /// For each of the counterpart's slots, the name of the run's own. Equal names go together. The rest go in their
    /// order, inputs with inputs where that is possible, provided that each finds one of its type.
    std::vector<std::string> partnersOfSlots() const {
        std::vector<std::string> byName;
        for (const ArgumentSlot& slot : m_slots)
            byName.push_back(slot.path);
        std::vector<ArgumentSlot> open = m_ownSlots;
        std::erase_if(open, [&](const ArgumentSlot& own) { return std::ranges::count(byName, own.path) > 0; });
        const auto isInput = [](const ArgumentSlot& slot) {
            return slot.type.kind == TypeKind::Pointer && slot.type.element().isConst;
        };
        const bool bothMarkInputs =
            std::ranges::count_if(m_slots, isInput) == std::ranges::count_if(m_ownSlots, isInput);
        std::vector<std::string> partners = byName;
        for (std::size_t index = 0; index < m_slots.size(); ++index) {
            const ArgumentSlot& slot = m_slots[index];
            if (argumentNamed(slot.path) != nullptr)
                continue;
            const auto partner = std::ranges::find_if(open, [&](const ArgumentSlot& own) {
                return areAlike(own.type, slot.type) && (!bothMarkInputs || isInput(own) == isInput(slot));
            });
            if (partner == open.end())
                return byName;
            partners[index] = partner->path;
            open.erase(partner);
        }
        return open.empty() ? partners : byName;
    }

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
        const std::string* value =
            slot.type.isNumeric() && !contains(*text, "bits(") ? findText(m_from.values, ownName) : nullptr;

        noted(*text);
        setText(setup.arguments, slot.path, value != nullptr ? *value : withOwnShape(*text));
        if (value != nullptr) // It would win over the argument in the counterpart's expressions.
            std::erase_if(setup.variables, [&](const NamedText& variable) { return variable.name == slot.path; });
        m_ownNames.push_back({slot.path, ownName});
    }

    /// A buffer's size must not follow the counterpart's grid and block.
    std::string withOwnShape(std::string text) const {
        const KernelLaunch& launch = m_from.plan.first();
        for (std::size_t axis = 0; axis < 3; ++axis) {
            text = replaceAll(text, fmt::format("gridDim.{}", "xyz"[axis]), std::to_string(launch.grid[axis]));
            text = replaceAll(text, fmt::format("blockDim.{}", "xyz"[axis]), std::to_string(launch.block[axis]));
        }
        return text;
    }

    /// The buffers that are reached through pointers, and all that links those which the counterpart has too.
    void givePointers(LaunchSetup& setup) {
        const auto nameThere = [&](std::string_view name) -> std::optional<std::string> {
            if (const auto argument = std::ranges::find(m_ownNames, name, &NamedText::text);
                argument != m_ownNames.end())
                return argument->name;
            const bool isShared = findText(m_own.buffers, name) != nullptr ||
                                  std::ranges::count(m_to.variables, name, &DeviceVariable::name) > 0;
            return isShared ? std::optional(std::string(name)) : std::nullopt;
        };
        setup.buffers = m_own.buffers;
        for (const NamedText& buffer : setup.buffers)
            noted(buffer.text);
        setup.padding = m_own.padding;
        setup.addresses.clear();
        for (const NamedText& address : m_own.addresses) {
            if (const auto name = nameThere(address.name))
                setup.addresses.push_back({*name, noted(address.text)});
        }
        std::vector<std::string> holders;
        for (const std::string_view holder : splitList(m_own.pointers)) {
            if (const auto name = nameThere(holder))
                holders.push_back(*name);
        }
        setup.pointers = join(holders, ", ");
        for (NamedText& argument : setup.arguments) {
            const auto cast = splitCast(argument.text);
            if (!cast || findText(m_ownNames, argument.name) == nullptr)
                continue;
            if (const auto name = nameThere(cast->operand))
                argument.text = fmt::format("({}*){} {}", cast->type, *name, cast->offset);
        }
    }

    /// The variables that the data depends on are the problem's. The others, such as a tile's size, stay the
    /// counterpart's.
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
    std::vector<NamedText> m_ownNames; ///< By the counterpart's.
    std::set<std::string> m_usedNames;
};

void planLike(const RunRequest& run, RunRequest& counterpart) {
    Project& project = counterpart.input.project;
    relocate(project, run.input.project.folder);
    counterpart.kernel = kernelToLaunch(project, counterpart.kernel);
    Handover handover(run, counterpart.kernel);
    handover.apply(project.launches[counterpart.kernel.name]);
    PlanContext context{.fallbacks = withTemplateArguments(run.build->options.defines, run.kernel)};
    for (const NamedText& value : run.planned->values)
        context.fallbacks.push_back({value.name, value.text});
    PlannedLaunch planned = planLaunch(project, *counterpart.build, counterpart.kernel, std::move(context));
    handover.adoptBuffers(planned.plan.buffers);
    counterpart.planned = std::make_shared<PlannedLaunch>(std::move(planned));
}

} // namespace

std::optional<Counterpart> findCounterpart(BuildFlow& builds, const RunRequest& run, SetupField role,
                                           const std::stop_token& stop) {
    const CheckSetup& check = run.planned->steps.front().setup.check;
    const std::string text(trim(role == SetupField::Reference ? check.reference : check.baseline));
    if (text.empty())
        return std::nullopt;
    try {
        const bool isEarlier = text == pinnedRunText || (text.starts_with(runPrefix) && !text.starts_with("run::"));
        Counterpart counterpart =
            isEarlier ? earlierRun(builds, run, text, stop) : otherKernel(builds, run, text, stop);
        concerning(counterpart.name, [&] { planLike(run, counterpart.run); });
        return counterpart;
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::BadInput)
            throw;
        throw SetupError(role, "", error.what());
    }
}

std::shared_ptr<const Reference> findReference(BuildFlow& builds, const RunRequest& run, SetupField role,
                                               const std::stop_token& stop) {
    const std::optional<Counterpart> counterpart = findCounterpart(builds, run, role, stop);
    if (!counterpart)
        return nullptr;
    return std::make_shared<Reference>(
        LaunchScope::inField(role, "", [&] { return asReference(counterpart->name, counterpart->run); }));
}

std::string referenceTextOf(std::int64_t runId) {
    return fmt::format("{}{}", runPrefix, runId);
}

} // namespace kp
