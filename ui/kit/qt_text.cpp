#include "ui/kit/qt_text.h"

#include <QDir>

namespace kp::ui {

QString shortPathText(const std::filesystem::path& path) {
    const QString text = pathText(path);
    const QString home = QDir::homePath();
    return (text + '/').startsWith(home + '/') ? '~' + text.mid(home.size()) : text;
}

QString plainToolTip(const QString& text) {
    constexpr qsizetype longest = 2000;
    constexpr qsizetype longestUnwrapped = 80;
    if (text.isEmpty())
        return {};
    return QString("<p style='white-space:%1'>%2</p>")
        .arg(text.size() > longestUnwrapped ? "pre-wrap" : "pre", cutShort(text, longest).toHtmlEscaped());
}

QString withoutMnemonics(QString text) {
    return text.replace('&', "&&");
}

QString cutShort(const QString& text, qsizetype length) {
    return text.size() > length ? text.left(length) + "…" : text;
}

} // namespace kp::ui
