//! The Explorer: a page for each path through a machine. It reads no file.

use super::Exit;
use super::output::say;
use anyhow::{Context, Result, anyhow};
use html_escape::encode_text;
use jms_model::machines::Machine;
use std::net::{Ipv4Addr, TcpListener};
use tiny_http::{Header, Response, Server};

const STYLE: &str = "\
    :root { color-scheme: light dark }
    body { font: 16px/1.5 system-ui, sans-serif; max-width: 80rem; margin: 0 auto; padding: 1rem }
    main { display: grid; grid-template-columns: repeat(auto-fit, minmax(20rem, 1fr)); gap: 0 2rem }
    li { font: 14px/1.7 ui-monospace, monospace; overflow-wrap: anywhere }
    ul { list-style: none; padding: 0 }
    summary { cursor: pointer }";

/// Serves until the process is ended.
pub fn serve(machine: &Machine, port: u16) -> Result<Exit> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .with_context(|| format!("cannot listen on 127.0.0.1:{port}; choose another --port"))?;
    let address = listener.local_addr()?;
    let server = Server::from_listener(listener, None).map_err(|error| anyhow!(error))?;
    let html: Header = "Content-Type: text/html; charset=utf-8".parse().expect("a valid header");
    say(format!("{}: {}", machine.name(), machine.about()));
    say(format!("exploring at http://{address}/ until Ctrl-C"));
    for request in server.incoming_requests() {
        let path: Option<Vec<_>> = request
            .url()
            .split('/')
            .filter(|it| !it.is_empty())
            .map(|it| it.parse().ok())
            .collect();
        let response = match path.and_then(|path| page(machine, &path)) {
            Some(page) => Response::from_string(page).with_header(html.clone()),
            None => Response::from_string("This machine has no such path.").with_status_code(404),
        };
        // A browser that has gone away is no reason to stop.
        _ = request.respond(response);
    }
    Ok(Exit::Conforms)
}

fn page(machine: &Machine, path: &[usize]) -> Option<String> {
    let position = machine.position(path)?;
    let address = |path: &[usize]| path.iter().map(|it| format!("/{it}")).collect::<String>();
    let item = |text: &str| format!("<li>{}</li>", encode_text(text));
    let link =
        |to: String, text: &str| format!("<li><a href=\"{to}\">{}</a></li>", encode_text(text));
    let opening: String = machine.opening().iter().map(|call| item(&call.to_string())).collect();
    let taken: String =
        (0..).zip(&position.taken).map(|(last, it)| link(address(&path[..=last]), it)).collect();
    let state: String = position.state.iter().map(|it| item(it)).collect();
    let next: String = (0..)
        .zip(&position.next)
        .map(|(choice, it)| link(format!("{}/{choice}", address(path)), it))
        .collect();
    let shown: String =
        position.witnessed.iter().map(|it| format!("<p>Here {}.</p>", encode_text(it))).collect();
    let (name, about) = (machine.name(), encode_text(machine.about()));
    Some(format!(
        "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">\
         <meta name=\"viewport\" content=\"width=device-width\">\
         <title>The {name} machine</title><style>{STYLE}</style>\n\
         <h1>The {name} machine</h1><p>Its scope: {about}.</p>\n<main>\
         <section><h2>State</h2><ul>{state}</ul>{shown}</section>\n\
         <section><h2>Next steps that JMS allows</h2><ul>{next}</ul></section>\n\
         <section><h2>Steps so far</h2><details><summary>Opening calls</summary><ul>{opening}</ul></details>\
         <ol>{taken}</ol><a href=\"/\">Start again</a></section></main></html>\n"
    ))
}
