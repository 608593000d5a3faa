#include "core/data/formula_fill.h"

#include "core/base/limits.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/expr/formula.h"

#include <cmath>

namespace kp {
namespace {

/// Without a field, a subscript gives the lane that is being computed, so that one formula serves a whole float4.
FormulaArray findArray(std::span<const BufferContents> buffers, const std::string& name, const std::string& field,
                       const Lane& computed) {
    const auto buffer =
        std::find_if(buffers.begin(), buffers.end(), [&](const auto& each) { return each.spec->name == name; });
    if (buffer == buffers.end()) {
        throw buffers.empty() ? badInput("Only an expected result can use the elements of a buffer such as {}.", name)
                              : badInput("There is no buffer {}.", quote(name));
    }
    const ElementType& element = buffer->spec->element;
    const std::string& wanted = field.empty() && element.lanes.size() > 1 ? computed.name : field;
    const auto lane = std::find_if(element.lanes.begin(), element.lanes.end(), [&](const Lane& each) {
        return each.name == wanted || (wanted.empty() && element.lanes.size() == 1);
    });
    if (lane == element.lanes.end())
        throw badInput("Name one of the fields of {}, as in {}.", element.name, buffer->spec->placeOf(0));
    return {buffer->spec->shape, lane->scalar, element.size,
            buffer->data != nullptr ? buffer->data + lane->offset : nullptr};
}

/// One for each lane. `onBuffer` hears of each buffer that they subscript.
std::vector<Formula> compile(const BufferSpec& spec, const NameLookup& lookup, std::span<const BufferContents> buffers,
                             const std::function<void(const std::string&)>& onBuffer) {
    const std::vector<Lane>& lanes = spec.element.lanes;
    const std::vector<std::string>& texts = spec.formula.texts;
    std::vector<Formula> formulas;
    formulas.reserve(lanes.size());
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
        formulas.emplace_back(texts.at(texts.size() == 1 ? 0 : lane), spec.formula.indexNames, lookup,
                              [&](const std::string& name, const std::string& field) {
                                  onBuffer(name);
                                  return findArray(buffers, name, field, lanes[lane]);
                              });
    }
    return formulas;
}

double stepsPerElement(const BufferSpec& spec, std::span<const Formula> formulas) {
    const std::vector<std::uint64_t> middle = indicesOf(spec.elementCount() / 2, spec.shape);
    double steps = 0;
    for (const Formula& formula : formulas)
        steps += formula.steps(middle);
    return steps;
}

void store(const Lane& lane, const Number& value, std::uint8_t* element) {
    const double real = value.toDouble();
    if (lane.scalar == Scalar::F32 && std::abs(real) <= std::numeric_limits<float>::max())
        return storeRaw(element + lane.offset, static_cast<float>(real));
    requireRepresentable(lane.scalar, value);
    storeScalar(lane.scalar, value, element + lane.offset);
}

void fillPart(const BufferSpec& spec, std::span<const Formula> formulas, std::uint64_t first,
              std::span<std::uint8_t> target, const std::stop_token& stop) {
    std::vector<std::uint64_t> indices = indicesOf(first, spec.shape);
    std::size_t lane = 0;
    try {
        for (std::size_t start = 0; start < target.size(); start += spec.element.size, ++first) {
            throwIfStopped(stop);
            for (lane = 0; lane < formulas.size(); ++lane)
                store(spec.element.lanes[lane], formulas[lane].evaluate(indices, stop), &target[start]);
            for (std::size_t axis = indices.size(); axis-- > 0 && ++indices[axis] == spec.shape[axis];)
                indices[axis] = 0;
        }
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::BadInput)
            throw;
        throw badInput("The formula fails at {}: {}", spec.placeOf(first, lane), error.what());
    }
}

} // namespace

void setFormula(BufferSpec& spec, std::string_view text, std::vector<std::string> indexNames, const NameLookup& lookup,
                std::span<const BufferSpec> buffers) {
    FormulaSpec& formula = spec.formula;
    spec.fill = Fill::Formula;
    const auto list = insideBrackets(text, '{');
    for (const std::string_view each : list ? splitList(*list) : std::vector{trim(text)})
        formula.texts.emplace_back(each);
    if (formula.texts.size() != 1 && formula.texts.size() != spec.element.lanes.size()) {
        throw badInput("{} has {}, but the list has {}.", spec.element.name,
                       counted(spec.element.lanes.size(), "number"), counted(formula.texts.size(), "formula"));
    }
    for (std::size_t axis = 0; axis < spec.shape.size() && indexNames.empty(); ++axis)
        formula.indexNames.emplace_back(1, "ijklpqrs"[axis]);
    if (!indexNames.empty())
        formula.indexNames = std::move(indexNames);
    if (formula.indexNames.size() != spec.shape.size()) {
        throw badInput("The lambda has {}, but the buffer has {}.", counted(formula.indexNames.size(), "name"),
                       counted(spec.shape.size(), "dimension"));
    }

    std::vector<BufferContents> withoutData;
    for (const BufferSpec& buffer : buffers)
        withoutData.push_back({&buffer});
    const auto bind = [&](const std::string& name) {
        const auto value = lookup(name);
        if (value && std::ranges::count(formula.bindings, name, &Binding::name) == 0)
            formula.bindings.push_back({name, *value});
        return value;
    };
    const std::vector<Formula> formulas = compile(spec, bind, withoutData, [&](const std::string& name) {
        if (std::ranges::count(formula.buffers, name) == 0)
            formula.buffers.push_back(name);
    });
    const double steps = stepsPerElement(spec, formulas) * static_cast<double>(spec.elementCount());
    if (!(steps <= static_cast<double>(limits::formulaSteps))) {
        throw badInput("The formula would take about {:.1g} operations, over the limit of {:.1g}. Use a smaller size, "
                       "or check against a reference kernel.",
                       steps, static_cast<double>(limits::formulaSteps));
    }
}

void fillByFormula(const BufferSpec& spec, std::span<const BufferContents> buffers, std::uint64_t firstElement,
                   std::span<std::uint8_t> target, const std::stop_token& stop) {
    const auto bound = [&](const std::string& name) {
        const auto binding = std::ranges::find(spec.formula.bindings, name, &Binding::name);
        return binding != spec.formula.bindings.end() ? std::optional(binding->value) : std::nullopt;
    };
    const std::vector<Formula> formulas = compile(spec, bound, buffers, [](const std::string& /*name*/) {});
    constexpr double stepsWorthAThread = 100'000;
    const auto grain = static_cast<std::uint64_t>(stepsWorthAThread / stepsPerElement(spec, formulas));
    const std::uint64_t size = spec.element.size;
    std::fill(target.begin(), target.end(), 0);
    inParallel(target.size() / size, grain, [&](std::uint64_t begin, std::uint64_t end) {
        fillPart(spec, formulas, firstElement + begin, target.subspan(begin * size, (end - begin) * size), stop);
    });
}

} // namespace kp
