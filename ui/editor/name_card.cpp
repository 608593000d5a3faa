#include "ui/editor/name_card.h"

#include "ui/kit/qt_text.h"
#include "ui/kit/theme/theme.h"

#include <QLabel>

namespace kp::ui {
namespace {

QString styled(std::string_view text, const QColor& color, const char* more = "") {
    constexpr qsizetype longest = 600;
    return QString("<span style='color:%1;%2'>%3</span>")
        .arg(color.name(), more, cutShort(toQt(text), longest).toHtmlEscaped());
}

QString signatureOf(const language::Name& name, int argument) {
    const std::string_view text = name.signature;
    const std::vector<std::string_view> parameters = name.parameters();
    if (!parameters.empty() && argument >= std::ssize(parameters) && contains(text, "..."))
        argument = static_cast<int>(parameters.size()) - 1;
    if (argument < 0 || argument >= std::ssize(parameters) || parameters[argument].empty())
        return styled(text, argument < 0 ? theme().text : theme().mutedText);
    const std::string_view stressed = parameters[argument];
    return styled({text.begin(), stressed.begin()}, theme().mutedText) +
           styled(stressed, theme().accent, "font-weight:bold") +
           styled({stressed.end(), text.end()}, theme().mutedText);
}

} // namespace

QString cardFor(std::span<const language::Name* const> meanings, int argument) {
    constexpr std::size_t mostSignatures = 4;
    if (meanings.empty() || meanings.front()->signature.empty())
        return {};
    const language::Name& first = *meanings.front();
    // Only functions overload, and the same one may be known from its prototype, its body and the text nearby.
    std::vector<const language::Name*> shown{&first};
    for (const language::Name* each : meanings.subspan(1)) {
        const auto repeats = [each](const language::Name* other) {
            return other->signature.ends_with(each->signature) || each->signature.ends_with(other->signature) ||
                   (other->line == each->line && other->line > 0 && other->file == each->file);
        };
        if (first.isFunction() && each->isFunction() && shown.size() < mostSignatures &&
            std::none_of(shown.begin(), shown.end(), repeats))
            shown.push_back(each);
    }
    const QFont code = fontFor(TextRole::Code);
    QString card;
    for (const language::Name* each : shown) {
        card += QString("<p style='margin:0 0 3px 0;font-family:\"%1\";font-size:%2pt'>%3</p>")
                    .arg(code.family(), QString::number(fontFor(TextRole::Caption).pointSizeF()),
                         signatureOf(*each, argument));
    }
    const std::string origin = fs::path(first.file).filename().string() + ':' + std::to_string(first.line);
    return card + "<p style='margin:0'>" +
           (first.file.empty() ? styled(first.help, theme().mutedText) : styled(origin, theme().faintText)) + "</p>";
}

QLabel* makeCardLabel(const QString& name) {
    auto* label = new QLabel;
    label->setAccessibleName(name);
    label->setTextFormat(Qt::RichText);
    label->setTextInteractionFlags(Qt::NoTextInteraction);
    label->setFont(fontFor(TextRole::Caption));
    label->setWordWrap(true);
    label->setContentsMargins(space::small, 6, space::small, 6);
    return label;
}

} // namespace kp::ui
