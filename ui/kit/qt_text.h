#pragma once

#include <QString>

#include <filesystem>
#include <string>

namespace kp::ui {

inline QString toQt(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

inline QString pathText(const std::filesystem::path& path) {
    return toQt(path.native());
}

inline std::filesystem::path toPath(const QString& text) {
    return text.toStdString();
}

/// With the home folder written as "~".
QString shortPathText(const std::filesystem::path& path);

/// Qt reads a tooltip as HTML when it looks like HTML, which `scale<b>` does.
QString plainToolTip(const QString& text);

/// For tabs, menus and buttons, where an ampersand would mark a mnemonic.
QString withoutMnemonics(QString text);

/// At most `length` characters, since laying out a very long text would stall the window.
QString cutShort(const QString& text, qsizetype length);

} // namespace kp::ui
