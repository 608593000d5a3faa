#include "core/run/reference.h"

#include "core/base/embedded.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/compile/kernel_list.h"
#include "core/expr/call_text.h"
#include "core/project/project_file.h"
#include "core/run/python_reference.h"
#include "core/run/run_history.h"
#include "core/setup/argument_slots.h"
#include "core/setup/launch_scope.h"
#include "core/source/kernel_bodies.h"
#include "core/source/tokens.h"

#include <set>

namespace kp {

namespace {

constexpr std::string_view runPrefix = "run:";
constexpr std::string_view callingKernel = "kernelpad_reference";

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

bool hasKernel(const Build& build, const std::string& name) {
    return std::ranges::any_of(build.kernels, [&](const Kernel& kernel) {
        const std::string plain = kernel.name.substr(0, kernel.name.find_first_of("<("));
        return isCalled(kernel, name) || plain == name || plain.ends_with("::" + name);
    });
}

/// Host code never runs, so the function is compiled for the device, where one thread calls it.
void callFunction(BuildFlow& builds, Counterpart& counterpart, std::string source, const std::stop_token& stop) {
    BuildInput& input = counterpart.run.input;
    BuildOptions& options = input.project.build;
    std::erase_if(input.unsavedFiles, [&](const UnsavedFile& each) { return each.path == input.project.sourcePath; });
    input.unsavedFiles.push_back({input.project.sourcePath, std::move(source)});
    if (std::exchange(options.compiler, CompilerKind::Nvrtc) != CompilerKind::Nvrtc)
        options.extraOptions.clear();
    options.usesFastMath = false;
    counterpart.run.build = compile(builds, counterpart, stop);
    counterpart.run.kernel = findKernel(counterpart.run.build->kernels, callingKernel);
    input.project.launches[counterpart.run.kernel.name] = {.grid = "1", .block = "1", .sharedBytes = "0"};
}

void chooseKernel(BuildFlow& builds, Counterpart& counterpart, const std::string& name, SetupField role,
                  const std::stop_token& stop) {
    const Build& build = *counterpart.run.build;
    std::vector<std::string>& instances = counterpart.run.input.project.build.instances;
    const auto isIt = [&](const std::string& each) { return withoutSpaces(each) == withoutSpaces(name); };
    if (auto source = hasKernel(build, name) ? std::nullopt : withKernelCalling(build.source, name, callingKernel)) {
        if (role == SetupField::Baseline)
            throw badInput("{} is no kernel. A plain function can only be a reference.", name);
        return callFunction(builds, counterpart, std::move(*source), stop);
    }
    if (namesTemplateInstance(name) && std::ranges::none_of(instances, isIt) &&
        std::ranges::none_of(build.kernels, isIt, &Kernel::name)) {
        instances.push_back(name);
        counterpart.run.build = compile(builds, counterpart, stop);
    }
    counterpart.run.kernel = findKernel(counterpart.run.build->kernels, name);
}

/// A bare source is built with the run's options, and a project with its own.
void openFile(BuildFlow& builds, Counterpart& counterpart, const fs::path& file, const std::stop_token& stop) {
    Project& project = counterpart.run.input.project;
    Project other = openProject(absolutePath(project.folder / file));
    if (!isProjectFile(file)) {
        other.build = project.build;
        other.build.instances.clear();
    }
    project = std::move(other);
    counterpart.run.build = compile(builds, counterpart, stop);
}

/// Reads half as many bytes as the run moves, and writes them.
Counterpart plainCopy(BuildFlow& builds, const RunRequest& run, const std::stop_token& stop) {
    constexpr std::uint64_t elementBytes = 16;
    const auto elements = static_cast<std::uint64_t>(run.planned->work.bytes.value_or(0)) / 2 / elementBytes;
    if (elements == 0)
        throw badInput("A copy needs to know how many bytes the kernel moves. Give that with --bytes.");
    const fs::path file = "/kernelpad/copy.cu";
    Counterpart counterpart{fmt::format("a plain copy of {}", formatBytes(elements * elementBytes)), run};
    counterpart.run.input = {Project::forSource(file), {{file, std::string(embeddedText("resources/probes/copy.cu"))}}};
    counterpart.run.build = compile(builds, counterpart, stop);
    const Kernel& kernel = counterpart.run.build->kernels.at(0);
    counterpart.run.input.project.launches[kernel.name] = {
        .grid = "(n + 255) / 256",
        .block = "256",
        .arguments = {{"n", std::to_string(elements)}, {"in", "rand(n)"}, {"out", "zeros(n)"}}};
    planRun(counterpart.run, kernel);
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
    const std::string_view text = trim(role == SetupField::Reference ? check.reference : check.baseline);
    return text.empty() ? std::nullopt : std::optional(counterpartNamed(builds, run, std::string(text), role, stop));
}

Counterpart counterpartNamed(BuildFlow& builds, const RunRequest& run, const std::string& text, SetupField role,
                             const std::stop_token& stop) {
    try {
        if (role == SetupField::Baseline && text == "copy" && !hasKernel(*run.build, text))
            return plainCopy(builds, run, stop);
        const std::optional<FileMember> member = FileMember::parse(text);
        if (member && member->isPython())
            throw badInput("A function in Python can only be a reference.");
        const bool isEarlier = text == pinnedRunText || (text.starts_with(runPrefix) && !text.starts_with("run::"));
        Counterpart counterpart = isEarlier ? earlierRun(builds, run, text, stop) : Counterpart{text, run};
        if (member)
            openFile(builds, counterpart, member->file, stop);
        if (!isEarlier)
            chooseKernel(builds, counterpart, member ? member->name : text, role, stop);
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
    const auto function = FileMember::parse(run.planned->steps.front().setup.check.reference);
    if (role == SetupField::Reference && function && function->isPython()) {
        if (run.isLive) // An edit must not start a program.
            return nullptr;
        return std::make_shared<Reference>(
            LaunchScope::inField(role, "", [&] { return callPythonReference(*function, run, stop); }));
    }
    const std::optional<Counterpart> counterpart = findCounterpart(builds, run, role, stop);
    if (!counterpart)
        return nullptr;
    return std::make_shared<Reference>(
        LaunchScope::inField(role, "", [&] { return asReference(counterpart->name, counterpart->run); }));
}

bool takeAlikeArguments(const Kernel& left, const Kernel& right) {
    return std::ranges::is_permutation(argumentSlots(left), argumentSlots(right), areAlike, &ArgumentSlot::type,
                                       &ArgumentSlot::type);
}

std::string referenceTextOf(std::int64_t runId) {
    return fmt::format("{}{}", runPrefix, runId);
}

} // namespace kp
