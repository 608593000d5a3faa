#include "core/setup/check_planner.h"

#include "core/base/text.h"
#include "core/data/files/data_file.h"
#include "core/data/formula_fill.h"
#include "core/expr/call_text.h"
#include "core/setup/launch_scope.h"

#include <algorithm>
#include <cmath>

namespace kp {
namespace {

/// The Python package passes arrays as files in memory, which have only a number.
std::string describeFile(const fs::path& file) {
    return file.native().starts_with("/proc/") ? "the given array" : file.filename().string();
}

Expectation expectationFor(std::size_t index, std::string_view text, std::span<const BufferSpec> buffers,
                           const BufferContext& context) {
    const BufferSpec& buffer = buffers[index];
    if (!describesBuffer(text)) {
        BufferSpec contents{.name = buffer.name, .element = buffer.element, .shape = buffer.shape};
        setFormula(contents, text, {}, context.lookup, buffers);
        return {index, std::move(contents), "the formula"};
    }
    const auto file = parseDataFile(text, context.folder, context.lookup);
    Expectation expectation{index, parseBufferSpec(buffer.name, buffer.element, text, context),
                            file ? describeFile(file->path) : std::string(text)};
    expectation.hasBitFields = file && isTakenWhole(*file);
    if (expectation.contents.elementCount() != buffer.elementCount()) {
        throw badInput("{} has {}, but {} has {}.", expectation.against,
                       counted(expectation.contents.elementCount(), "element"), buffer.name,
                       groupDigits(buffer.elementCount()));
    }
    return expectation;
}

double evaluateTolerance(std::string_view text, const NameLookup& lookup) {
    const double value = Expression(text).evaluate(lookup).toDouble();
    if (!std::isfinite(value) || value < 0)
        throw badInput("A tolerance must be a number from 0, but is {}.", value);
    return value;
}

std::optional<double> toleranceIn(SetupField field, const std::string& text, const NameLookup& lookup) {
    if (trim(text).empty())
        return std::nullopt;
    return LaunchScope::inField(field, "", [&] { return evaluateTolerance(text, lookup); });
}

/// The rtol and atol of `advisory(VALUE, rtol=X, atol=Y)`.
std::optional<Tolerance> limitIn(const CallText& advisory, const NameLookup& lookup) {
    Tolerance limit;
    for (const std::string_view operand : std::span(advisory.operands).subspan(1)) {
        const KeywordText option = splitKeyword(operand, {"rtol", "atol"});
        (option.name == "rtol" ? limit.relative : limit.absolute) = evaluateTolerance(option.value, lookup);
    }
    return limit.isDefault() ? std::nullopt : std::optional(limit);
}

} // namespace

std::optional<std::string_view> advisoryValuesIn(std::string_view text) {
    const auto call = splitCall(text);
    return call && call->function == "advisory" && !call->operands.empty() ? std::optional(call->operands.front())
                                                                           : std::nullopt;
}

CheckPlan planChecks(const CheckSetup& setup, std::span<const BufferSpec> buffers, const BufferContext& context) {
    CheckPlan plan{.tolerance = {toleranceIn(SetupField::RelativeTolerance, setup.relativeTolerance, context.lookup),
                                 toleranceIn(SetupField::AbsoluteTolerance, setup.absoluteTolerance, context.lookup)}};
    for (const NamedText& expected : setup.expected) {
        const std::string_view text = trim(expected.text);
        if (text.empty())
            continue;
        LaunchScope::inField(SetupField::Expected, expected.name, [&] {
            const std::size_t index = findBuffer(buffers, expected.name);
            if (text == "any")
                return plan.unchecked.push_back(index);
            const auto advised = advisoryValuesIn(text);
            plan.expectations.push_back(expectationFor(index, advised.value_or(text), buffers, context));
            plan.expectations.back().isAdvisory = advised.has_value();
            if (advised)
                plan.expectations.back().limit = limitIn(splitCall(text).value(), context.lookup);
        });
    }
    return plan;
}

} // namespace kp
