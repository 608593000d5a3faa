#pragma once

#include <QTextBrowser>

namespace kp::ui {

/// Markdown in the theme's fonts. HTML in it stays text, and only pictures from its own folder are loaded.
class MarkdownView : public QTextBrowser {
    Q_OBJECT

public:
    explicit MarkdownView(const QString& name);

    void present(const QString& markdown, const QString& folder);
    /// By the name that a link gives it: "the-guess".
    void scrollToHeading(const QString& slug);

Q_SIGNALS:
    /// For a link to a file or a heading. One to the web has been handed to the browser instead.
    void linkFollowed(const QUrl& link);

protected:
    QVariant loadResource(int type, const QUrl& name) override;

private:
    void render();

    QString m_markdown;
    QString m_folder;
};

} // namespace kp::ui
