#include "core/setup/planner.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/compile/kernel_list.h"
#include "core/setup/call_planner.h"
#include "core/setup/check_planner.h"
#include "core/setup/guess/guess.h"
#include "core/setup/guess/name_roles.h"
#include "core/setup/linked_buffers.h"
#include "core/setup/variable_buffers.h"

#include <algorithm>
#include <cmath>

namespace kp {
namespace {

/// A real number keeps its point, or it would be read back as an integer.
Define defineOf(const std::string& name, const Number& value) {
    std::string text = value.toString();
    if (!value.isInteger() && text.find_first_of(".en") == std::string::npos)
        text += ".0";
    return {name, text};
}

std::optional<double> amountOfWork(LaunchScope& scope, SetupField field, const std::string& text) {
    if (trim(text).empty())
        return std::nullopt;
    return LaunchScope::inField(field, "", [&] {
        const double amount = scope.evaluate(text).toDouble();
        if (!std::isfinite(amount) || amount < 0)
            throw badInput("It must be a number from 0, but is {}.", amount);
        return amount;
    });
}

std::uint64_t countIn(LaunchScope& scope, SetupField field, const std::string& text) {
    if (trim(text).empty())
        return 1;
    return LaunchScope::inField(field, "", [&] {
        const Number value = scope.evaluate(text);
        const Int128 count = value.toWhole().value_or(0);
        if (count < 1 || count > limits::chainLaunches)
            throw badInput("It must be a whole number from 1 to the limit of {}, but is {}.",
                           groupDigits(limits::chainLaunches), value.toString());
        return static_cast<std::uint64_t>(count);
    });
}

std::vector<std::vector<std::size_t>> parseSwaps(const std::string& text, std::span<const BufferSpec> buffers) {
    std::vector<std::vector<std::size_t>> rings;
    const std::string lines = replaceAll(text, ";", "\n");
    for (const std::string_view line : splitLines(lines)) {
        std::vector<std::size_t> ring;
        for (const std::string_view name : splitList(line)) {
            ring.push_back(findBuffer(buffers, name));
            const BufferSpec& first = buffers[ring.front()];
            const BufferSpec& own = buffers[ring.back()];
            if (!own.isLaidOutLike(first) || own.shape != first.shape)
                throw badInput("{} is {} and {} is {}, so they cannot change places.", first.name, first.description(),
                               own.name, own.description());
            if (std::ranges::count(ring, ring.back()) > 1)
                throw badInput("It names {} twice.", name);
        }
        if (ring.size() == 1)
            throw badInput("Name two buffers or more, as in: in, out.");
        if (!ring.empty())
            rings.push_back(std::move(ring));
    }
    return rings;
}

/// A step whose texts use `turn` gets a call for each of its launches, and one that uses `cycle` unrolls the chain.
class ChainPlanner {
public:
    ChainPlanner(const Build& build, const PlanContext& context)
        : m_build(build), m_context(context), m_names(context.fallbacks) {
        const std::vector<Define> own = namesAround(build.options.defines, context.frame);
        m_names.insert(m_names.end(), own.begin(), own.end());
    }

    PlannedLaunch plan(const Kernel& kernel, const LaunchSetup& setup) {
        m_steps.reserve(setup.steps.size() + 1);
        declareBuffers(kernel, setup);
        addStep(kernel, setup);
        for (const StepSetup& step : setup.steps)
            inStep(m_steps.size(), [&] { addLaterStep(step, setup); });

        // What concerns the whole run can use the buffers of every step.
        Step& first = m_steps.front();
        LaunchContext whole = first.around;
        whole.earlier = m_planned.plan.buffers;
        const std::vector<Define> names = withCounters(withTemplateArguments(m_names, kernel), 0, 0);
        LaunchScope scope(setup, first.slots, names, whole);
        LaunchPlan& plan = m_planned.plan;
        plan.cycles = countIn(scope, SetupField::Cycles, setup.cycles);
        for (std::uint64_t cycle = 1, cycles = m_usesCycle ? std::exchange(plan.cycles, 1) : 1; cycle < cycles;
             ++cycle) {
            for (std::size_t index = 0; index < m_steps.size(); ++index)
                inStep(index, [&] { addCalls(index, cycle); });
        }
        assemble();

        addVariableBuffers(kernel, setup, scope, plan.buffers);
        linkBuffers(setup, scope, plan.buffers);
        m_planned.checks = planChecks(setup.check, plan.buffers, scope.context());
        for (const BufferSpec& buffer : plan.buffers) {
            const auto usesIt = [&](const KernelCall& call) {
                return std::ranges::count(call.launch.traits.variableSymbols, buffer.symbol) > 0;
            };
            if (std::ranges::any_of(plan.calls, usesIt))
                m_planned.checks.usedVariables.push_back(buffer.name);
        }
        m_planned.work = {amountOfWork(scope, SetupField::BytesMoved, setup.bytesMoved),
                          amountOfWork(scope, SetupField::Flops, setup.flops)};
        if (setup.isChain() && !m_planned.work.bytes)
            m_planned.work.bytes = bytesPassed();
        return std::move(m_planned);
    }

private:
    struct Step {
        Kernel kernel;
        LaunchSetup setup;
        std::vector<ArgumentSlot> slots;
        std::vector<Define> names;
        LaunchContext around;
    };

    template <typename Action>
    static void inStep(std::size_t index, const Action& action) {
        try {
            action();
        } catch (const Error& error) {
            if (index == 0)
                throw;
            throw SetupError(SetupField::Step, std::to_string(index + 1), error.what());
        }
    }

    static std::vector<Define> withCounters(std::vector<Define> names, std::uint64_t turn, std::uint64_t cycle) {
        names.insert(names.begin(), {{"turn", std::to_string(turn)}, {"cycle", std::to_string(cycle)}});
        return names;
    }

    LaunchContext contextOfNextStep(const Kernel& kernel) const {
        return {m_context.folder, m_planned.plan.buffers, m_steps.size(), {}, kernel.traits, settableVariables(kernel)};
    }

    void declareBuffers(const Kernel& kernel, const LaunchSetup& setup) {
        const std::vector<ArgumentSlot> arguments = argumentSlots(kernel);
        const std::vector<Define> names = withTemplateArguments(m_names, kernel);
        LaunchScope scope(setup, arguments, names, contextOfNextStep(kernel));
        m_planned.plan.buffers = planDeclaredBuffers(setup, scope);
    }

    void addLaterStep(const StepSetup& step, const LaunchSetup& first) {
        Kernel kernel = trim(step.kernel).empty() ? m_steps.back().kernel : findKernel(m_build.kernels, step.kernel);
        kernel.site.reset(); // Its sizes are those of another problem.
        kernel.variablesSetByHost.clear();
        LaunchSetup setup{
            .arguments = spreadOverSlots(kernel, step.arguments), .seed = first.seed, .pointers = first.pointers};
        for (const LaunchSetting& setting : launchSettings()) {
            if (setting.ofStep != nullptr)
                *setting.text(setup) = step.*setting.ofStep;
        }
        for (const ArgumentSlot& slot : argumentSlots(kernel)) {
            const bool takesBuffer = slot.kind() == ArgumentKind::Buffer || slot.kind() == ArgumentKind::Texture;
            if (takesBuffer && findText(setup.arguments, slot.path) == nullptr &&
                std::ranges::count(m_planned.plan.buffers, slot.path, &BufferSpec::name) > 0)
                setText(setup.arguments, slot.path, slot.path);
        }
        CompletedSetup completed = completeSetup(kernel, m_names, std::move(setup));
        addStep(kernel, completed.setup);
        m_planned.steps.back().origins = std::move(completed.origins);
    }

    void addStep(const Kernel& kernel, const LaunchSetup& setup) {
        m_steps.push_back(
            {kernel, setup, argumentSlots(kernel), withTemplateArguments(m_names, kernel), contextOfNextStep(kernel)});
        m_planned.steps.push_back({kernel.name, setup});
        addCalls(m_steps.size() - 1, 0);
    }

    void addCalls(std::size_t index, std::uint64_t cycle) {
        Step& step = m_steps[index];
        for (std::uint64_t turn = 0, turns = 1; turn < turns; ++turn) {
            if (m_calls.size() == limits::chainDistinctLaunches) {
                throw SetupError(SetupField::Repeat, "",
                                 fmt::format("A run that uses turn or cycle can have no more than the limit of {}.",
                                             counted(limits::chainDistinctLaunches, "launch", "launches")));
            }
            const std::vector<Define> names = withCounters(step.names, turn, cycle);
            LaunchScope scope(step.setup, step.slots, names, step.around);
            std::vector<NamedText> values;
            KernelCall& call =
                m_calls.emplace_back(planCall(scope, step.kernel, step.setup, m_planned.plan.buffers, values));
            call.step = index;
            if (turn == 0)
                call.repeats = countIn(scope, SetupField::Repeat, step.setup.repeat);
            if (turn == 0 && scope.hasUsedDefine("turn"))
                turns = std::exchange(call.repeats, 1);
            m_usesCycle = m_usesCycle || scope.hasUsedDefine("cycle");
            if (turn == 0 && cycle == 0)
                settle(step, scope, std::move(values));
        }
    }

    /// Keeps what a step's first launch made, for its later turns and for the later steps.
    void settle(Step& step, LaunchScope& scope, std::vector<NamedText> values) {
        step.around.settled = scope.buffers();
        for (const NamedText& value : values) {
            const auto slot = std::ranges::find(step.slots, value.name, &ArgumentSlot::path);
            const bool isNew = m_steps.size() == 1 || findText(m_passedOn, value.name) == nullptr;
            if (isNew && (slot == step.slots.end() || slot->type.isNumeric())) {
                m_names.push_back(defineOf(value.name, scope.evaluate(value.name)));
                m_passedOn.push_back(value);
            }
        }
        if (m_steps.size() == 1)
            m_planned.values = std::move(values);
        noteOutputs(step, m_calls.back());
    }

    void noteOutputs(const Step& step, const KernelCall& call) {
        const auto isInput = [](const ArgumentSlot& slot) {
            return slot.type.kind == TypeKind::Pointer && slot.type.element().isConst;
        };
        const bool marksInputs = std::ranges::any_of(step.slots, isInput);
        for (const ArgumentSlot& slot : step.slots) {
            const BufferArgument* given = call.bufferAt(slot.parameter, slot.offset);
            if (given != nullptr && slot.kind() == ArgumentKind::Buffer && !isInput(slot) &&
                (marksInputs || namesAnOutput(slot.path)) && std::ranges::count(m_planned.outputs, given->buffer) == 0)
                m_planned.outputs.push_back(given->buffer);
        }
    }

    void assemble() {
        LaunchPlan& plan = m_planned.plan;
        for (KernelCall& call : m_calls) {
            inStep(call.step, [&] {
                call.swaps = LaunchScope::inField(
                    SetupField::Swap, "", [&] { return parseSwaps(m_steps[call.step].setup.swap, plan.buffers); });
            });
            m_planned.steps[call.step].launches += call.repeats * plan.cycles;
        }
        plan.calls = m_calls;
        plan.module = {m_build.id, m_build.target, m_build.cubin, m_build.ptx,
                       m_build.target.isPtx ? m_context.jit : JitOptions()};
        if (plan.launchCount() > limits::chainLaunches) {
            throw SetupError(SetupField::Cycles, "",
                             fmt::format("The run would have {}, over the limit of {}.",
                                         counted(plan.launchCount(), "launch", "launches"),
                                         groupDigits(limits::chainLaunches)));
        }
    }

    /// Each launch's buffers once.
    double bytesPassed() const {
        const LaunchPlan& plan = m_planned.plan;
        double bytes = 0;
        for (const KernelCall& call : m_calls) {
            for (const BufferArgument& argument : call.buffers) {
                if (!std::holds_alternative<TextureOptions>(argument.kind))
                    bytes += static_cast<double>(plan.buffers[argument.buffer].bytes()) *
                             static_cast<double>(call.repeats * plan.cycles);
            }
        }
        return bytes;
    }

    const Build& m_build;
    const PlanContext& m_context;
    std::vector<Define> m_names; ///< The later of two with one name counts.
    std::vector<NamedText> m_passedOn;
    std::vector<Step> m_steps;
    std::vector<KernelCall> m_calls;
    bool m_usesCycle = false;
    PlannedLaunch m_planned;
};

} // namespace

std::vector<Define> namesAround(std::span<const Define> defines, const Frame& frame) {
    std::vector<Define> names{defineOf("frame", Number::integer(frame.number)),
                              defineOf("time", Number::real(frame.seconds))};
    names.insert(names.end(), defines.begin(), defines.end());
    return names;
}

PlannedLaunch planLaunch(const Build& build, const Kernel& kernel, const LaunchSetup& setup,
                         const PlanContext& context) {
    return ChainPlanner(build, context).plan(kernel, setup);
}

} // namespace kp
