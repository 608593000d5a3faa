#include "ui/cache/cache_text.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "ui/kit/qt_text.h"

namespace kp::ui {

QString stateName(EntryState state) {
    if (state == EntryState::Ok)
        return QObject::tr("OK");
    return state == EntryState::Stale ? QObject::tr("Stale") : QObject::tr("Damaged");
}

Tone stateTone(EntryState state) {
    if (state == EntryState::Ok)
        return Tone::Good;
    return state == EntryState::Stale ? Tone::Warning : Tone::Danger;
}

QString ageText(std::int64_t secondsSinceTheEpoch) {
    return toQt(formatAge(std::chrono::seconds(secondsSinceEpoch() - secondsSinceTheEpoch)));
}

QString toolName(Tool tool) {
    return tool == Tool::Driver ? "ComputeCache" : toQt(titleOf(tool));
}

QColor toolColor(Tool tool) {
    static_assert(toolCount <= std::tuple_size_v<decltype(Theme::series)>);
    return theme().series.at(static_cast<std::size_t>(tool));
}

QString targetName(const std::string& target) {
    return target.empty() ? QObject::tr("Unknown") : oneLine(target);
}

QString ageBandLabel(std::size_t band) {
    const std::array<QString, ageBands.size()> labels{QObject::tr("<1 d"),    QObject::tr("1–7 d"),
                                                      QObject::tr("7–30 d"),  QObject::tr("1–3 mo"),
                                                      QObject::tr("3–12 mo"), QObject::tr(">1 y")};
    return labels.at(band);
}

QString ageBandName(std::size_t band) {
    const std::array<QString, ageBands.size()> names{
        QObject::tr("In the last day"),   QObject::tr("1 to 7 days ago"),    QObject::tr("7 to 30 days ago"),
        QObject::tr("1 to 3 months ago"), QObject::tr("3 to 12 months ago"), QObject::tr("Over a year ago")};
    return names.at(band);
}

QString sizeText(std::uint64_t bytes) {
    return toQt(formatBytes(bytes));
}

QString entriesText(std::size_t count) {
    return toQt(counted(count, "entry", "entries"));
}

QString amountText(const Amount& amount) {
    return entriesText(amount.entries) + ", " + sizeText(amount.bytes);
}

QString oneLine(std::string_view text) {
    constexpr std::size_t longest = 240;
    return cutShort(toQt(text.substr(0, 4 * longest)).simplified(), longest);
}

} // namespace kp::ui
