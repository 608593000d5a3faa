#pragma once

#include "core/compile/source_report.h"
#include "ui/kit/code/code_view.h"
#include "ui/kit/line_heat.h"
#include "ui/kit/problem.h"

namespace kp::ui {

class DebugLayer;

class HeatMargin;
class TintLayer;

/// Bytes of an editor's text.
struct TextRange {
    long start = 0;
    long end = 0;

    bool isEmpty() const { return start == end; }
    bool operator==(const TextRange&) const = default;
};

/// Edits one source file's text.
class SourceEditor : public CodeView {
    Q_OBJECT

public:
    /// An invisible marker, for JumpHistory.
    static constexpr int jumpMarker = 6;

    explicit SourceEditor(Syntax syntax = Syntax::Code);

    /// Starts afresh with this text, unmodified and with nothing to undo. New lines will end as most of its do.
    void load(std::string_view source);
    /// Replaces the text as one step that can be undone, keeping the view where it is.
    void replaceContents(std::string_view source);

    /// `line` and `column` count from 1; a column of 0 means the line's first word.
    void goTo(int line, int column);
    void toggleComment();

    /// Replaces the marks: a symbol in the margin, a tint, an underline, and the message beneath the line.
    /// The cursor's line stays where it is on the screen.
    void mark(std::span<const Problem> problems);

    /// Replaces the lines that are drawn faint. They move with edits.
    void dim(std::span<const HostLines> ranges);
    bool isDimmed(int line) const;
    TintLayer& tints() const { return *m_tints; }

    DebugLayer& debugLayer() const { return *m_debugLayer; }

    /// Replaces the heat in the margin, which is there only while it has some.
    void showHeat(std::vector<LineHeat> heat);
    HeatMargin& heatMargin() const { return *m_heatMargin; }
    /// Scrolls so that the line is well in view, and leaves the cursor alone.
    void reveal(int line);

    int zoom() const;
    /// From 1.
    int cursorLine() const;
    long cursorOffset() const { return send(SCI_GETCURRENTPOS); }
    /// The name or number that touches this offset; empty where none does.
    TextRange wordAround(long offset) const;
    /// Where the character at this offset is drawn in the viewport: its left edge and its line's height.
    QRect cellAt(long offset) const;

    /// Underlines what a click would follow, or nothing for an empty range.
    void showLink(TextRange range);
    TextRange link() const { return m_link; }

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void replaceMarks(std::span<const Problem> problems);
    void placeHeatMargin();
    void restyleMarks();
    void adoptLineEnds(std::string_view source);
    long positionOf(int line, int column) const;
    void underline(const Problem& problem, int indicator);

    HeatMargin* m_heatMargin;
    TintLayer* m_tints;

    DebugLayer* m_debugLayer = nullptr;
    TextRange m_link;
    bool m_hasMarks = false;
};

} // namespace kp::ui
