#include "ui/editor/name_card.h"

#include "ui/editor/language/cursor_context.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/theme.h"

#include <QLabel>

namespace kp::ui {
namespace {

QString styled(const QString& text, const QColor& color, const char* more = "") {
    return QString("<span style='color:%1;%2'>%3</span>").arg(color.name(), more, text.toHtmlEscaped());
}

QString signatureOf(const Name& name, int argument) {
    constexpr qsizetype longest = 600;
    const QString text = cutShort(name.signature, longest);
    const auto parameters = parametersOf(name);
    if (!parameters.empty() && argument >= std::ssize(parameters) && name.signature.contains("..."))
        argument = static_cast<int>(parameters.size()) - 1;
    if (argument < 0 || argument >= std::ssize(parameters))
        return styled(text, argument < 0 ? theme().text : theme().mutedText);
    const auto [start, length] = parameters[argument];
    return styled(text.left(start), theme().mutedText) +
           styled(text.mid(start, length), theme().accent, "font-weight:bold") +
           styled(text.mid(start + length), theme().mutedText);
}

} // namespace

QString cardFor(std::span<const Name* const> meanings, int argument) {
    constexpr std::size_t mostSignatures = 4;
    if (meanings.empty() || meanings.front()->signature.isEmpty())
        return {};
    const Name& first = *meanings.front();
    // Only functions overload, and the same one may be known from its prototype, its body and the text nearby.
    std::vector<const Name*> shown{&first};
    for (const Name* each : meanings.subspan(1)) {
        const auto repeats = [each](const Name* other) {
            return other->signature.endsWith(each->signature) || each->signature.endsWith(other->signature) ||
                   (other->line == each->line && other->line > 0 && other->file == each->file);
        };
        if (first.isFunction() && each->isFunction() && shown.size() < mostSignatures &&
            std::none_of(shown.begin(), shown.end(), repeats))
            shown.push_back(each);
    }
    const QFont code = fontFor(TextRole::Code);
    QString card;
    for (const Name* each : shown) {
        card += QString("<p style='margin:0 0 3px 0;font-family:\"%1\";font-size:%2pt'>%3</p>")
                    .arg(code.family(), QString::number(fontFor(TextRole::Caption).pointSizeF()),
                         signatureOf(*each, argument));
    }
    const QString origin = QString("%1:%2").arg(first.file.section('/', -1), QString::number(first.line));
    return card + "<p style='margin:0'>" +
           (first.file.isEmpty() ? styled(first.help, theme().mutedText) : styled(origin, theme().faintText)) + "</p>";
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
