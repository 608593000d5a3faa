#pragma once

#include <QString>

#include <filesystem>
#include <map>

namespace kp::ui {

struct SourcePlace {
    std::filesystem::path file; ///< Empty when the place is unknown.
    int line = 0;               ///< From 1; 0 when unknown.
    int column = 0;

    bool operator==(const SourcePlace&) const = default;
};

/// From a file's name as the compiler or the PTX gives it.
SourcePlace placeOf(const std::string& file, int line, int column = 0);

/// "saxpy.cu:3", or empty.
QString placeText(const SourcePlace& place);

/// The text of some lines as they were compiled, whatever the editor holds by now.
class SourceLines {
public:
    /// A line in the form that is kept: without its indent, and cut short if it is very long.
    static QString tidied(const QString& text);

    void add(const SourcePlace& place, const QString& text);
    /// Empty for a line that was not added.
    QString at(const SourcePlace& place) const;

private:
    std::map<std::pair<std::filesystem::path, int>, QString> m_texts;
};

} // namespace kp::ui
