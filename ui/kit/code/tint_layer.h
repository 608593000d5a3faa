#pragma once

#include "ui/kit/source_lines.h"

#include <QColor>
#include <QObject>

#include <optional>
#include <span>
#include <unordered_map>

class QPainter;

namespace kp::ui {

class CodeView;

/// A faint background that ties a source line to the code made from it.
struct LineTint {
    SourcePlace place;
    int tint = 0; ///< Any number from 0: the colours repeat.

    bool operator==(const LineTint&) const = default;
};

/// Translucent, to lie over the content layer. The linked line's is stronger.
QColor tintColor(int tint, bool isLinked = false);
/// Opaque, for the bar beside the linked line.
QColor tintBarColor(int tint);

/// An editor's tints and its linked line. They are given by the line numbers of a build, and follow the edits since.
/// It paints them itself, because a Scintilla marker for each of many thousand lines would stall the window.
class TintLayer : public QObject {
public:
    explicit TintLayer(CodeView& editor);

    /// The build's line numbers are from now on those of the present text.
    void startNumbering();
    /// Both count from 1. A line that is new, or that has been deleted, gives 0.
    int builtLineOf(int line) const;
    int lineOf(int builtLine) const;

    void setTints(std::span<const LineTint> tints);
    /// 0 links none.
    void link(int builtLine);
    /// For an editor's line.
    std::optional<int> tintAt(int line) const;
    int linkedLine() const { return lineOf(m_linked); }

    /// Over the text in view. A line with one of `overridingMarkers` keeps their background.
    void paint(QPainter& painter, unsigned overridingMarkers) const;

private:
    void followEdit(long position, int linesAdded);

    CodeView& m_editor;
    std::vector<int> m_builtLines; ///< One for each line of the editor. Empty until the first numbering.
    std::unordered_map<int, int> m_tints;
    int m_linked = 0;
};

} // namespace kp::ui
