#include "ui/kit/problem.h"

#include "core/base/text.h"
#include "ui/kit/qt_text.h"

namespace kp::ui {
namespace {

constexpr qsizetype longestMessage = 1000;

QString titleOf(FindingKind kind) {
    switch (kind) {
    case FindingKind::OutOfBounds:
        return QObject::tr("Out of bounds");
    case FindingKind::Misaligned:
        return QObject::tr("Misaligned access");
    case FindingKind::Assert:
        return QObject::tr("Failed assert");
    case FindingKind::Fault:
        break;
    case FindingKind::TimedOut:
        return QObject::tr("Time-out");
    case FindingKind::Race:
        return QObject::tr("Race");
    case FindingKind::Uninitialized:
        return QObject::tr("Uninitialised read");
    case FindingKind::Barrier:
        return QObject::tr("Divergent barrier");
    case FindingKind::WarpMask:
        return QObject::tr("Wrong warp mask");
    case FindingKind::Deadlock:
        return QObject::tr("Deadlock");
    case FindingKind::NotFinite:
        return QObject::tr("NaN or infinity");
    case FindingKind::Unsupported:
        return QObject::tr("Not simulated");
    case FindingKind::HostPointer:
        return QObject::tr("Host pointer in a kernel");
    case FindingKind::DivisionByZero:
        return QObject::tr("Division by zero");
    case FindingKind::Overlap:
        return QObject::tr("Overlapping arrays");
    case FindingKind::AsyncRace:
        return QObject::tr("Race with asynchronous work");
    case FindingKind::AsyncFence:
        return QObject::tr("Missing fence");
    case FindingKind::Mbarrier:
        return QObject::tr("Wrong use of an mbarrier");
    case FindingKind::AbsentBlock:
        return QObject::tr("Memory of an absent block");
    case FindingKind::MissingWait:
        return QObject::tr("Hint: missing wait");
    case FindingKind::UnwrittenOutput:
        return QObject::tr("Hint: unwritten output");
    case FindingKind::DoubleArithmetic:
        return QObject::tr("Hint: double arithmetic");
    case FindingKind::MissingFence:
        return QObject::tr("Hint: missing fence");
    case FindingKind::DevicePointer:
        return QObject::tr("Device pointer on the host");
    case FindingKind::BadCopy:
        return QObject::tr("Bad copy");
    case FindingKind::UseAfterFree:
        return QObject::tr("Use after free");
    case FindingKind::IgnoredError:
        return QObject::tr("Ignored error");
    case FindingKind::Crash:
        return QObject::tr("Crash");
    }
    return QObject::tr("Fault");
}

Problem sequelOf(const Problem& first, const Finding& finding, const SourceLines& lines) {
    const SourcePlace place = placeOf(finding.otherFile, finding.otherLine);
    const std::string_view meaning = describeOtherPlace(finding.kind);
    const QString message = QString::fromUtf8(meaning.data(), std::ssize(meaning)) + QObject::tr(" See %1.");
    return {first.severity, message.arg(placeText(first.place)), lines.at(place), place, {}, {}, true, first.finding};
}

} // namespace

Tone Problem::tone() const {
    if (severity == Severity::Note)
        return Tone::Info;
    return severity == Severity::Error ? Tone::Danger : Tone::Warning;
}

std::vector<Problem> problemsOf(std::span<const Diagnostic> diagnostics) {
    std::vector<Problem> problems;
    for (const Diagnostic& each : diagnostics) {
        problems.push_back({each.severity, cutShort(toQt(each.message), longestMessage),
                            cutShort(toQt(join(each.details, "\n")), longestMessage),
                            placeOf(each.file, each.line, each.column)});
    }
    return problems;
}

std::vector<Problem> problemsOf(std::span<const Finding> findings, const SourceLines& lines) {
    std::vector<Problem> problems;
    for (const Finding& each : findings) {
        const SourcePlace place = placeOf(each.file, each.line);
        problems.push_back({.severity = isHint(each.kind) ? Severity::Note
                                                          : (blamesKernel(each) ? Severity::Error : Severity::Warning),
                            .message = cutShort(toQt(each.message), longestMessage),
                            .details = lines.at(place),
                            .place = place,
                            .kind = titleOf(each.kind),
                            .frequency = each.count > 1 ? toQt(counted(each.count, "time")) : QString(),
                            .finding = each.culprit ? std::make_shared<const Finding>(each) : nullptr});
        if (each.otherLine > 0 && placeOf(each.otherFile, each.otherLine) != place)
            problems.push_back(sequelOf(problems.back(), each, lines));
    }
    return problems;
}

std::vector<Problem> notesOfLinesNotRun(std::span<const SourceLine> notRun, const SourceLines& lines) {
    std::vector<Problem> notes;
    for (std::size_t end = 0; end < notRun.size();) {
        const SourceLine& first = notRun[end];
        int last = first.line;
        while (++end < notRun.size() && notRun[end] == SourceLine{first.file, last + 1})
            ++last;
        const SourcePlace place = placeOf(first.file, first.line);
        notes.push_back({.severity = Severity::Note,
                         .message = last == first.line
                                        ? QObject::tr("No thread came to line %1, so it was not checked.").arg(last)
                                        : QObject::tr("No thread came to lines %1 to %2, so they were not checked.")
                                              .arg(first.line)
                                              .arg(last),
                         .details = lines.at(place),
                         .place = place,
                         .kind = QObject::tr("Never ran")});
    }
    return notes;
}

} // namespace kp::ui
