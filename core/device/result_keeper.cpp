#include "core/device/result_keeper.h"

#include "core/base/parallel.h"
#include "core/data/formula_fill.h"
#include "core/data/generator.h"

namespace kp {

RunResult ResultKeeper::launch(const LaunchPlan& plan, const RunControl& control) {
    m_specs.clear();
    m_expected.clear();
    RunResult result = m_runner.launch(plan, control);
    if (result.isCompleted) {
        m_specs = plan.buffers;
        m_isWritten = result.isBufferWritten;
    }
    return result;
}

void ResultKeeper::keep(const std::string& id, const std::optional<GivenResults>& given, const std::stop_token& stop) {
    constexpr std::size_t mostKept = 10;
    Reference reference{id, given ? given->buffers : m_specs};
    for (std::size_t buffer = 0; buffer < reference.specs.size(); ++buffer) {
        Contents& contents = reference.contents.emplace_back();
        if ((given ? given->isWritten : m_isWritten).at(buffer))
            contents = given ? compute(given->buffers[buffer], stop).contents : copyOf(buffer, Moment::After, stop);
    }
    m_references.remove_if([&](const Reference& each) { return each.id == id; });
    m_references.push_front(std::move(reference));

    std::uint64_t room = usableMemoryBytes() / 4;
    auto end = m_references.begin();
    for (std::size_t count = 0; end != m_references.end() && count < mostKept && room > 0; ++count, ++end) {
        for (const Contents& contents : end->contents)
            room -= std::min<std::uint64_t>(room, contents ? contents->size() : 0);
    }
    m_references.erase(end, m_references.end());
}

bool ResultKeeper::holds(const std::string& id) {
    const auto known = std::ranges::find(m_references, id, &Reference::id);
    if (known == m_references.end())
        return false;
    m_references.splice(m_references.begin(), m_references, known);
    return true;
}

CheckOutcome ResultKeeper::check(const CheckPlan& plan, const std::stop_token& stop) {
    CheckOutcome outcome;
    m_expected.clear();
    std::vector<Computed> computed;
    for (const Expectation& expectation : plan.expectations) {
        computed.push_back(compute(expectation.contents, stop));
        const auto heldTo = [&](const Tolerance& tolerance) {
            return compare(expectation.buffer, computed.back().contents, expectation.against, tolerance,
                           expectation.hasBitFields, stop);
        };
        BufferCheck& check = outcome.checks.emplace_back(heldTo(plan.tolerance));
        check.isAdvisory =
            expectation.isAdvisory && !check.isRight() && (!expectation.limit || heldTo(*expectation.limit).isRight());
    }
    if (!computed.empty())
        m_computed = std::move(computed);
    if (!plan.referenceId.empty())
        compareWithReference(plan, outcome, stop);
    if (plan.seeksNotFinite)
        seekNotFinite(outcome, stop);
    return outcome;
}

void ResultKeeper::compareWithReference(const CheckPlan& plan, CheckOutcome& outcome, const std::stop_token& stop) {
    if (!holds(plan.referenceId))
        throw systemFailure("The results of {} are gone.", plan.referenceName);
    const Reference& reference = m_references.front();
    const auto isUsed = [&](const BufferSpec& variable) {
        return std::ranges::count(plan.usedVariables, variable.name) > 0;
    };
    bool hasOutput = false;
    for (std::size_t buffer = 0; buffer < m_specs.size(); ++buffer) {
        const BufferSpec& own = m_specs[buffer];
        if (m_expected.contains(buffer) || std::ranges::count(plan.unchecked, buffer) > 0)
            continue;
        hasOutput = hasOutput || m_isWritten[buffer];
        // A buffer that only one of the two has, or whose size follows the launch, is scratch space.
        const auto other = std::ranges::find(reference.specs, own.name, &BufferSpec::name);
        if (other == reference.specs.end() || !other->isLaidOutLike(own)) {
            if (m_isWritten[buffer])
                outcome.uncompared.push_back(own.name);
            continue;
        }
        const Contents& theirs = reference.contents[other - reference.specs.begin()];
        if (own.symbol.empty() ? theirs || m_isWritten[buffer] : theirs && (m_isWritten[buffer] || isUsed(own)))
            outcome.checks.push_back(compare(buffer, theirs ? theirs : copyOf(buffer, Moment::Before, stop),
                                             plan.referenceName, plan.tolerance, true, stop));
    }
    for (std::size_t buffer = 0; buffer < reference.specs.size(); ++buffer) {
        const BufferSpec& theirs = reference.specs[buffer];
        if (!reference.contents[buffer])
            continue;
        hasOutput = true;
        if (std::ranges::any_of(
                m_specs, [&](const BufferSpec& own) { return own.name == theirs.name && own.isLaidOutLike(theirs); }))
            continue;
        if (isUsed(theirs))
            outcome.checks.push_back({.name = theirs.name,
                                      .against = plan.referenceName,
                                      .problem = fmt::format("There is no __device__ {} {} to compare with that of {}.",
                                                             theirs.description(), theirs.name, plan.referenceName)});
        else if (theirs.symbol.empty() && std::ranges::count(outcome.uncompared, theirs.name) == 0)
            outcome.uncompared.push_back(theirs.name);
    }
    if (outcome.checks.empty() && hasOutput) {
        outcome.checks.push_back(
            {.against = plan.referenceName,
             .problem = fmt::format(
                 "No output has the name, the type and the size of one of {}, so nothing could be compared.",
                 plan.referenceName)});
    }
}

void ResultKeeper::seekNotFinite(CheckOutcome& outcome, const std::stop_token& stop) {
    for (std::size_t buffer = 0; buffer < m_specs.size(); ++buffer) {
        if (!m_isWritten[buffer] || !m_specs[buffer].element.hasFloats())
            continue;
        const PictureLayout layout = PictureLayout::ofElements(m_specs[buffer]);
        ValueSummary after = summarize({buffer, BufferLayer::After, layout}, 0, stop);
        if (after.nans + after.infinities == 0)
            continue;
        const ValueSummary before = summarize({buffer, BufferLayer::Before, layout}, 0, stop);
        if (after.nans > before.nans || after.infinities > before.infinities)
            outcome.notFinite.push_back({buffer, std::move(after)});
    }
}

BufferCheck ResultKeeper::compare(std::size_t buffer, Contents expected, std::string against,
                                  const Tolerance& tolerance, bool hasBitFields, const std::stop_token& stop) {
    if (expected->size() != specOf(buffer).bytes())
        throw badInput("{} does not have the size of {}.", against, specOf(buffer).name);
    BufferCheck check =
        compareBuffer(specOf(buffer), readerOf(buffer, BufferLayer::After), readerOf(buffer, BufferLayer::Before),
                      *expected, {tolerance, m_isWritten[buffer], hasBitFields}, stop);
    check.buffer = buffer;
    check.against = std::move(against);
    m_expected[buffer] = std::move(expected);
    return check;
}

ResultKeeper::Computed ResultKeeper::compute(const BufferSpec& expected, const std::stop_token& stop) {
    Computed computed{expected};
    for (const std::string& name : expected.formula.buffers)
        computed.inputs.push_back(m_specs[findBuffer(m_specs, name)]);
    // What the source puts in a variable is no part of its spec, and may have been edited.
    const bool isRepeatable = std::ranges::count(computed.inputs, Fill::Initial, &BufferSpec::fill) == 0;
    for (const Computed& known : m_computed) {
        if (isRepeatable && known.spec == expected && known.inputs == computed.inputs)
            return known;
    }
    auto contents = std::make_shared<Bytes>(expected.bytes());
    std::vector<Contents> inputs;
    std::vector<BufferContents> views;
    for (const BufferSpec& input : computed.inputs)
        views.push_back(
            {&input, inputs.emplace_back(copyOf(findBuffer(m_specs, input.name), Moment::Before, stop))->data()});
    concerning("Expected " + expected.name, [&] {
        if (expected.fill == Fill::Formula)
            fillByFormula(expected, views, 0, *contents, stop);
        else
            generateAll(expected, *contents, stop);
    });
    computed.contents = std::move(contents);
    return computed;
}

ResultKeeper::Contents ResultKeeper::copyOf(std::size_t buffer, Moment moment, const std::stop_token& stop) {
    auto contents = std::make_shared<Bytes>(specOf(buffer).bytes());
    forEachBatch(contents->size(), 1, stop, [&](std::uint64_t first, std::uint64_t count) {
        m_runner.readInto(buffer, moment, first, std::span(*contents).subspan(first, count));
    });
    return contents;
}

const BufferSpec& ResultKeeper::specOf(std::size_t buffer) const {
    if (buffer >= m_specs.size())
        throw badInput("The buffers of the last run are gone. Run the kernel again.");
    return m_specs[buffer];
}

ByteReader ResultKeeper::readerOf(std::size_t buffer, BufferLayer layer) {
    if (layer != BufferLayer::Expected) {
        return [this, buffer, layer](std::uint64_t offset, std::span<std::uint8_t> target) {
            m_runner.readInto(buffer, layer == BufferLayer::Before ? Moment::Before : Moment::After, offset, target);
        };
    }
    const auto expected = m_expected.find(buffer);
    if (expected == m_expected.end())
        throw badInput("Nothing is expected of {}.", specOf(buffer).name);
    return [contents = expected->second](std::uint64_t offset, std::span<std::uint8_t> target) {
        std::copy_n(contents->data() + offset, target.size(), target.data());
    };
}

ValueSource ResultKeeper::sourceOf(const BufferView& view) {
    const PictureLayout& layout = view.layout;
    const auto fits = [&](const Lane& lane) { return lane.offset + sizeOf(lane.scalar) <= layout.cellBytes; };
    if (layout.cellBytes == 0 || layout.cells > specOf(view.buffer).bytes() / layout.cellBytes ||
        !std::ranges::all_of(layout.lanes, fits))
        throw badInput("The buffers of that run are gone. Run the kernel again.");
    if (view.layer != BufferLayer::Change && view.layer != BufferLayer::Deviation)
        return {layout, readerOf(view.buffer, view.layer)};
    return {layout, readerOf(view.buffer, BufferLayer::After),
            readerOf(view.buffer, view.layer == BufferLayer::Change ? BufferLayer::Before : BufferLayer::Expected)};
}

Bytes ResultKeeper::read(std::size_t buffer, BufferLayer layer, std::uint64_t offset, std::uint64_t count) {
    const BufferSpec& spec = specOf(buffer);
    if (offset > spec.bytes() || count > spec.bytes() - offset)
        throw badInput("{} has {} bytes, so {} cannot be read from {}.", spec.name, spec.bytes(), count, offset);
    Bytes bytes(count);
    readerOf(buffer, layer)(offset, bytes);
    return bytes;
}

ValueSummary ResultKeeper::summarize(const BufferView& view, std::size_t mostBins, const std::stop_token& stop) {
    ValueSource source = sourceOf(view);
    return summarizeValues(source, mostBins, stop);
}

std::vector<double> ResultKeeper::thumbnail(const BufferView& view, const Viewport& viewport,
                                            const std::stop_token& stop) {
    ValueSource source = sourceOf(view);
    return makeThumbnail(source, viewport, stop);
}

} // namespace kp
