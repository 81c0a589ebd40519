package terminal

import (
	"fmt"
	"strings"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/model"
)

// Losses prints one line for each loss, starting with the place, as compilers do.
func (p *Printer) Losses(losses []diff.Loss) {
	for _, loss := range losses {
		p.line(p.paint(bold, place(loss.File, loss.Line)+":"), " ", p.paint(red, string(loss.Kind)+":"), " ", Escape(loss.Text))
	}
}

// Deliberate prints the losses that were the point of their edit, as [Printer.Losses] does.
func (p *Printer) Deliberate(losses []diff.Loss) {
	for _, loss := range losses {
		p.line(p.paint(bold, place(loss.File, loss.Line)+":"), " deliberate: ", string(loss.Kind), ": ", Escape(loss.Text))
	}
}

// Warnings prints one line for each problem, as [Printer.Losses] does.
func (p *Printer) Warnings(problems []model.Problem) {
	for _, problem := range problems {
		p.line(p.paint(bold, place(problem.File, problem.Line)+":"), " ", p.paint(yellow, "warning:"), " ", Escape(problem.Message))
	}
}

// Annotations prints losses and problems as GitHub Actions' workflow commands.
func (p *Printer) Annotations(losses, deliberate []diff.Loss, problems []model.Problem) {
	for _, loss := range losses {
		p.annotation("error", loss.File, loss.Line, "Intact: "+string(loss.Kind)+" lost", loss.Text)
	}
	for _, loss := range deliberate {
		p.annotation("notice", loss.File, loss.Line, "Intact: deliberate "+string(loss.Kind)+" loss", loss.Text)
	}
	for _, problem := range problems {
		p.annotation("warning", problem.File, problem.Line, "Intact: not fully checked", problem.Message)
	}
}

var (
	commandData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

func (p *Printer) annotation(level, file string, line int, title, message string) {
	where := "file=" + commandProperty.Replace(file)
	if line > 0 {
		where += fmt.Sprintf(",line=%d", line)
	}
	p.Linef("::%s %s,title=%s::%s", level, where, commandProperty.Replace(title), commandData.Replace(message))
}
