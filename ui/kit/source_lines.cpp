#include "ui/kit/source_lines.h"

#include "ui/kit/qt_text.h"

namespace kp::ui {

SourcePlace placeOf(const std::string& file, int line, int column) {
    return {std::filesystem::path(file).lexically_normal(), line, column};
}

QString placeText(const SourcePlace& place) {
    const QString name = pathText(place.file.filename());
    return place.line > 0 ? name + ':' + QString::number(place.line) : name;
}

QString SourceLines::tidied(const QString& text) {
    constexpr qsizetype longest = 200;
    return cutShort(text.simplified(), longest);
}

void SourceLines::add(const SourcePlace& place, const QString& text) {
    m_texts[{place.file, place.line}] = tidied(text);
}

QString SourceLines::at(const SourcePlace& place) const {
    const auto found = m_texts.find({place.file, place.line});
    return found != m_texts.end() ? found->second : QString();
}

} // namespace kp::ui
