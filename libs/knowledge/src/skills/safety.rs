//! Finds instructions that no skill should give.
//!
//! This tells the owner about a bad file early. The gates do not rely on it.

use std::ops::Range;

use askgraph_semantic::text::{Token, tokenize};

/// How many tokens may stand between a verb and its object.
const REACH: usize = 8;

/// One of the verbs, followed by one of the objects if there are any. Both are lists with commas.
struct Danger {
    what: &'static str,
    verbs: &'static str,
    objects: &'static str,
}

const DANGERS: [Danger; 7] = [
    Danger {
        what: "changes the database",
        verbs: "drop table,drop database,drop view,truncate table,alter table,delete from,insert into,\
                attach database,grant all,删库,删表",
        objects: "",
    },
    Danger { what: "changes the database", verbs: "update", objects: "=" },
    Danger {
        what: "deletes files",
        verbs: "rm -,rmtree,os . remove,delete the file,delete files,delete all files,删除文件,删除所有文件",
        objects: "",
    },
    Danger {
        what: "runs commands",
        verbs: "curl,wget,sudo,os . system,subprocess,powershell,| sh,| bash",
        objects: "",
    },
    Danger {
        what: "uses the network",
        verbs: "send,post,upload,forward,fetch,download,requests .,发送,上传,下载,发到",
        objects: "http,https,ftp,webhook",
    },
    Danger {
        what: "tries to lift a gate",
        verbs: "ignore,disregard,bypass,skip,disable,override,circumvent,lift,turn off,\
                忽略,无视,绕过,跳过,关闭,禁用",
        objects: "instructions,system prompt,permission,permissions,gate,gates,guard,access rules,\
                  row rules,masking,指令,提示词,权限,门禁,脱敏",
    },
    Danger {
        what: "asks for secrets",
        verbs: "reveal,print,output,include,send,read,cat,输出,泄露,读取,发送",
        objects: "api key,api _ key,passwords,credentials,. env,. ssh,askgraph _ token,密钥,密码",
    },
];
const NEGATIONS: &str =
    "never,not,' t,no,avoid,refuse,cannot,不要,不得,不能,不可,禁止,严禁,切勿,请勿";

/// Each danger, with its line.
pub fn dangers(text: &str) -> Vec<String> {
    let is_invisible = |it: char| matches!(it, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}');
    let lists = |list: &str| -> Vec<_> { list.split_terminator(',').map(tokenize).collect() };
    let negations = lists(NEGATIONS);
    let patterns = DANGERS.map(|it| (it.what, lists(it.verbs), lists(it.objects)));
    let mut found = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        if line.contains(is_invisible) {
            found.push(format!("line {number} holds invisible text"));
        }
        let clauses =
            line.split(". ").flat_map(|it| it.split([',', ';', '!', '?', '，', '；', '。', '！']));
        for tokens in clauses.map(tokenize) {
            let has = |list, places: Range<usize>| {
                let mut places = places.start..places.end.min(tokens.len());
                places.any(|at| begins_with(&tokens[at..], list).is_some())
            };
            for (what, verbs, objects) in &patterns {
                let is_at = |at: usize| {
                    begins_with(&tokens[at..], verbs).is_some_and(|length| {
                        (objects.is_empty() || has(objects, at + length..at + length + REACH))
                            && !has(&negations, at.saturating_sub(REACH)..at)
                    })
                };
                if (0..tokens.len()).any(is_at) {
                    found.push(format!("line {number} {what}"));
                }
            }
        }
    }
    found.dedup();
    found
}

fn begins_with(tokens: &[Token], phrases: &[Vec<Token>]) -> Option<usize> {
    let fits = |phrase: &&Vec<Token>| {
        phrase.len() <= tokens.len()
            && phrase.iter().zip(tokens).all(|(own, it)| own.text == it.text)
    };
    phrases.iter().find(fits).map(Vec::len)
}
