#pragma once

#include "ui/kit/code/scintilla.h"

#include <QTimer>

#include <functional>
#include <optional>
#include <string>

namespace kp::ui {

/// Scintilla lays out a whole line to draw any of it, and a kernel can print a megabyte without a line end.
std::string withLongLinesBroken(std::string_view text);

/// Scintilla in the theme's colours.
class CodeView : public QsciScintilla {
    Q_OBJECT

public:
    enum class Syntax { Plain, Code, Assembly };

    CodeView(const QString& name, Syntax syntax);

    /// The text as UTF-8, valid until the next edit.
    std::string_view contents() const;
    /// A copy of these bytes. After an edit it is much cheaper than contents(), which moves all the text behind it.
    std::string textBetween(long start, long end) const;

    /// Scintilla's messages, without the overloads that make a literal 0 ambiguous.
    long send(unsigned message, long first = 0, long second = 0) const;
    void sendText(unsigned message, std::string_view bytes);

protected:
    void restyle();

private:
    void fitLineNumbers();

    std::function<void()> m_recolorLexer; ///< Empty for plain text.
};

/// Read-only text of any size. Scintilla gets it only once the view is on screen, so a hidden one costs nothing,
/// and then in slices, between which the window answers.
class TextView : public CodeView {
    Q_OBJECT

public:
    TextView(const QString& name, Syntax syntax);

    /// Stays at the line that is in view.
    void display(std::string content);
    void displayFromTop(std::string content);
    /// Puts this line, counted from 0, at the top: now, or once it has been loaded.
    void scrollToLine(int line);

protected:
    void showEvent(QShowEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool focusNextPrevChild(bool isNext) override;

private:
    void loadPending();
    void appendSlice();
    void scrollIfLoaded();

    std::optional<std::string> m_pending;
    std::optional<int> m_wantedLine;
    std::string m_loading;
    std::size_t m_loadedBytes = 0;
    QTimer m_nextSlice;
};

} // namespace kp::ui
