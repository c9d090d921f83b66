# Written by scripts/record-policy-oracle.py.
data "aws_iam_policy_document" "generated_0" {
  policy_id = "own"
  source_policy_documents = [jsonencode({"Statement": [{"Effect": "", "Action": [], "Resource": []}], "Version": "2008-10-17", "Id": "second"})]
  override_policy_documents = [jsonencode({"Statement": [{"Sid": "Two", "Action": "sts:AssumeRole", "Resource": "é <&>", "Principal": "*", "Condition": {"ForAnyValue:StringLike": {"aws:SourceArn": ["a", "&{x}", "a"], "k": "v"}}, "Comment": "dropped"}], "Version": "2008-10-17"})]
  statement {
    sid = ""
    actions = ["a:B", "a:B"]
    resources = ["arn:aws:s3:::b/%", "arn:aws:s3:::b", "é <&>"]
    principals {
      type = "Service"
      identifiers = ["ec2.amazonaws.com", "z", "arn:aws:iam::111122223333:root"]
    }
    condition {
      test = "StringEquals"
      variable = "s3:prefix"
      values = [true, 2.5]
    }
  }
  statement {
    sid = "with space"
    actions = []
    resources = []
    condition {
      test = "StringEquals"
      variable = "s3:prefix"
      values = [""]
    }
    condition {
      test = "StringEquals"
      variable = "s3:prefix"
      values = ["a"]
    }
    condition {
      test = "StringEquals"
      variable = "s3:prefix"
      values = ["say \"hi\"\n", 5, 5]
    }
  }
}
data "aws_iam_policy_document" "generated_1" {
}
data "aws_iam_policy_document" "generated_2" {
  policy_id = ""
  source_policy_documents = [jsonencode({"Statement": [], "Version": "2012-10-17", "Id": "first"}), jsonencode({"Statement": [{"Sid": null, "Effect": "", "Resource": ["*", "arn:aws:s3:::b"], "Principal": "*", "Comment": "dropped"}]})]
  statement {
    sid = ""
    effect = null
    not_actions = ["s3:Get*", "s3:GetObject", "sts:AssumeRole"]
    not_resources = []
    principals {
      type = "*"
      identifiers = ["z", "*"]
    }
  }
  statement {
    sid = "One"
    effect = "Allow"
    actions = ["*", "a:b", "S3:List*"]
    resources = ["arn:aws:s3:::b"]
    dynamic "not_principals" {
      for_each = [1, 2]
      content {
        type = "AWS"
        identifiers = ["Z"]
      }
    }
    principals {
      type = "Service"
      identifiers = ["arn:aws:iam::111122223333:root"]
    }
    dynamic "not_principals" {
      for_each = [1, 2]
      content {
        type = "AWS"
        identifiers = ["Z", "Z", "ec2.amazonaws.com"]
      }
    }
  }
}
data "aws_iam_policy_document" "generated_3" {
}
data "aws_iam_policy_document" "generated_4" {
  source_policy_documents = [jsonencode({"Statement": [{"Effect": "Allow", "Resource": [], "Comment": "dropped"}], "Version": "2012-10-17"}), jsonencode({"Statement": [], "Id": "first"})]
  statement {
    actions = ["a:b", "s3:Get*", "s3:Get*"]
    not_resources = ["arn:aws:s3:::b"]
    principals {
      type = "AWS"
      identifiers = ["111122223333"]
    }
    principals {
      type = "Service"
      identifiers = []
    }
    principals {
      type = "*"
      identifiers = ["z"]
    }
  }
}
data "aws_iam_policy_document" "generated_5" {
  source_policy_documents = [jsonencode({"Statement": [], "Version": "2008-10-17"})]
  override_policy_documents = [jsonencode({"Statement": [{"Sid": "Two", "Effect": "", "Resource": ["arn:aws:s3:::b"], "Principal": "*", "Condition": {"StringEquals": {"s3:prefix": [], "k": "v"}}}]}), data.aws_iam_policy_document.generated_4.json]
  statement {
    not_actions = []
    not_resources = ["*", "arn:aws:s3:::b/%", "arn:aws:s3:::b/&{aws:username}/*"]
    principals {
      type = "AWS"
      identifiers = ["111122223333"]
    }
    principals {
      type = "*"
      identifiers = ["111122223333", "*"]
    }
    principals {
      type = "AWS"
      identifiers = ["arn:aws:iam::111122223333:root", "z", "z"]
    }
    condition {
      test = "ForAnyValue:StringLike"
      variable = "aws:&{tag}"
      values = [5]
    }
  }
}
data "aws_iam_policy_document" "generated_6" {
  dynamic "statement" {
    for_each = []
    content {
      sid = "Three${statement.key}"
      actions = ["*"]
      resources = ["arn:aws:s3:::b"]
      dynamic "principals" {
        for_each = [1, 2]
        content {
          type = "*"
          identifiers = ["111122223333"]
        }
      }
    }
  }
  statement {
    effect = "Deny"
    actions = ["ec2:&{odd}", "ec2:&{odd}"]
    resources = ["arn:aws:s3:::b/%", "*", "é <&>"]
    principals {
      type = "AWS"
      identifiers = ["Z"]
    }
  }
}
data "aws_iam_policy_document" "generated_7" {
  statement {
    sid = ""
    not_actions = ["s3:Get*"]
    not_resources = []
    not_principals {
      type = "Service"
      identifiers = ["arn:aws:iam::111122223333:root"]
    }
  }
}
data "aws_iam_policy_document" "generated_8" {
  override_policy_documents = [jsonencode({"Statement": [{"Sid": "Three", "effect": "Deny", "Resource": "arn:aws:s3:::b/&{aws:username}/*", "Principal": "*", "Comment": "dropped"}], "Version": "2012-10-17"}), data.aws_iam_policy_document.generated_6.json]
  statement {
    actions = ["ec2:&{odd}", "ec2:&{odd}", "ec2:&{odd}"]
    not_resources = ["é <&>", "arn:aws:s3:::b/*", "arn:aws:s3:::b/%"]
    dynamic "principals" {
      for_each = [1, 2]
      content {
        type = "AWS"
        identifiers = ["a&{b}", "ec2.amazonaws.com"]
      }
    }
  }
}
data "aws_iam_policy_document" "generated_9" {
  statement {
    sid = "Four"
    actions = []
    resources = ["arn:aws:s3:::b/%", "é <&>"]
  }
}
data "aws_iam_policy_document" "generated_10" {
  source_policy_documents = [jsonencode({"Statement": [], "Version": "2008-10-17", "Id": "first"}), jsonencode({"Statement": [{"Sid": "Four", "NotAction": ["sts:AssumeRole"], "Resource": "arn:aws:s3:::b", "Principal": "*", "Condition": {"Bool": {"s3:prefix": "b", "k": "v"}}, "Comment": "dropped"}, {"Sid": "Two", "effect": "Allow", "Resource": ["arn:aws:s3:::b/%"], "Condition": {"ForAnyValue:StringLike": {"aws:SourceArn": "home/&{aws:username}", "k": "v"}}}]})]
  override_policy_documents = [jsonencode({"Statement": [], "Version": "2008-10-17"}), data.aws_iam_policy_document.generated_3.json]
  statement {
    actions = ["ec2:&{odd}", "s3:GetObject", "kms:Decrypt"]
    not_resources = ["é <&>"]
    condition {
      test = "ForAnyValue:StringLike"
      variable = "aws:&{tag}"
      values = ["home/&{aws:username}"]
    }
  }
  statement {
  }
}
data "aws_iam_policy_document" "generated_11" {
  statement {
    sid = "Four"
    actions = []
    resources = ["*", "arn:aws:s3:::b/*", "*"]
    dynamic "principals" {
      for_each = [1, 2]
      content {
        type = "Service"
        identifiers = []
      }
    }
  }
}
data "aws_iam_policy_document" "generated_12" {
  source_policy_documents = [jsonencode({"Statement": [{"Resource": ["arn:aws:s3:::b", "arn:aws:s3:::b/*", "arn:aws:s3:::b/%"], "Condition": {"StringEquals": {"s3:prefix": ["a"], "k": "v"}}}]})]
  override_policy_documents = [jsonencode({"Statement": [{"Sid": "Four", "Effect": "", "NotAction": "sts:AssumeRole", "Resource": "*", "Principal": "*"}], "Id": "second"}), data.aws_iam_policy_document.generated_8.json]
  statement {
    sid = ""
    not_actions = ["S3:List*", "kms:Decrypt", "s3:Get*"]
    resources = ["arn:aws:s3:::b", "arn:aws:s3:::b", "arn:aws:s3:::b/*"]
    principals {
      type = "*"
      identifiers = ["*", "*", "arn:aws:iam::111122223333:root"]
    }
  }
  statement {
    sid = ""
    not_principals {
      type = "AWS"
      identifiers = ["Z", "*", "ec2.amazonaws.com"]
    }
  }
}
data "aws_iam_policy_document" "generated_13" {
  statement {
    sid = ""
    actions = ["ec2:&{odd}"]
    resources = ["arn:aws:s3:::b/%"]
    dynamic "not_principals" {
      for_each = [1, 2]
      content {
        type = "AWS"
        identifiers = []
      }
    }
    principals {
      type = "Service"
      identifiers = []
    }
    dynamic "principals" {
      for_each = [1, 2]
      content {
        type = "AWS"
        identifiers = ["ec2.amazonaws.com", "*", "*"]
      }
    }
  }
  statement {
    effect = "Deny"
    resources = ["é <&>"]
    dynamic "principals" {
      for_each = [1, 2]
      content {
        type = "Federated"
        identifiers = ["arn:aws:iam::111122223333:root"]
      }
    }
    principals {
      type = "AWS"
      identifiers = ["Z", "Z"]
    }
    not_principals {
      type = "AWS"
      identifiers = []
    }
    condition {
      test = "StringEquals"
      variable = "aws:&{tag}"
      values = ["say \"hi\"\n", 2.5, true]
    }
    condition {
      test = "StringEquals"
      variable = "s3:prefix"
      values = ["a", "say \"hi\"\n"]
    }
    condition {
      test = "StringEquals"
      variable = "aws:SourceArn"
      values = [true]
    }
  }
}
data "aws_iam_policy_document" "generated_14" {
  source_policy_documents = [jsonencode({"Statement": [{"Sid": "One", "NotAction": ["s3:GetObject", "kms:Decrypt", "S3:List*"], "Resource": [], "Principal": {"AWS": [], "Federated": "arn:aws:iam::111122223333:root"}}], "Version": "2008-10-17"}), jsonencode({"Statement": [{"effect": "Deny", "NotAction": ["s3:Get*", "a:B"], "Resource": ["arn:aws:s3:::b/%", "*"], "Principal": {"AWS": []}, "Condition": {"StringEquals": {"aws:&{tag}": ["&{x}"], "k": "v"}}}], "Version": "2008-10-17"})]
  statement {
    sid = "One"
    actions = ["a:B", "ec2:&{odd}"]
    resources = []
    principals {
      type = "AWS"
      identifiers = ["arn:aws:iam::111122223333:root", "ec2.amazonaws.com"]
    }
    condition {
      test = "StringEquals"
      variable = "aws:SourceArn"
      values = [true, 5]
    }
    condition {
      test = "StringEquals"
      variable = "s3:prefix"
      values = [5, "say \"hi\"\n"]
    }
    condition {
      test = "Bool"
      variable = "aws:&{tag}"
      values = ["say \"hi\"\n", 2.5, true]
    }
  }
  statement {
    sid = "with space"
    effect = null
    actions = []
    not_resources = ["arn:aws:s3:::b/%"]
  }
}
data "aws_iam_policy_document" "generated_15" {
  source_policy_documents = [jsonencode({"Statement": [{"Sid": "Four", "Effect": "Deny", "Resource": ["arn:aws:s3:::b/*", "arn:aws:s3:::b/*", "arn:aws:s3:::b/&{aws:username}/*"], "Principal": "*", "Condition": {"Bool": {"aws:&{tag}": ["&{x}", "a", "&{x}"], "k": "v"}}}], "Version": "2008-10-17"})]
  override_policy_documents = [jsonencode({"Statement": []}), data.aws_iam_policy_document.generated_3.json]
}
data "aws_iam_policy_document" "generated_16" {
  source_policy_documents = [jsonencode({"Statement": [{"Sid": "One", "Action": "s3:Get*", "Resource": [], "Principal": "*", "Condition": {"StringEquals": {"aws:&{tag}": "b", "k": "v"}}}], "Id": "first"})]
  dynamic "statement" {
    for_each = { b = 1, a = 2 }
    content {
      sid = "with space${statement.key}"
      not_actions = ["a:b", "S3:List*", "s3:Get*"]
      resources = []
      principals {
        type = "*"
        identifiers = []
      }
      not_principals {
        type = "AWS"
        identifiers = ["111122223333", "*"]
      }
      dynamic "principals" {
        for_each = [1, 2]
        content {
          type = "*"
          identifiers = ["ec2.amazonaws.com"]
        }
      }
    }
  }
}
data "aws_iam_policy_document" "generated_17" {
  source_policy_documents = [jsonencode({"Statement": [{"Sid": "Two", "Effect": "Deny", "Action": "ec2:&{odd}", "Resource": ["*", "arn:aws:s3:::b/&{aws:username}/*"], "Principal": {"Service": "Z", "*": ["z", "z", "a&{b}"]}, "Condition": {"StringEquals": {"aws:&{tag}": ["a"], "k": "v"}}, "Comment": "dropped"}, {"Sid": "One", "Effect": "Allow", "Principal": {"AWS": "*"}, "Condition": {"ForAnyValue:StringLike": {"s3:prefix": "b", "k": "v"}}, "Comment": "dropped"}]}), jsonencode({"Statement": [{"effect": "Allow", "Action": ["a:b", "ec2:&{odd}"], "Resource": "arn:aws:s3:::b/%", "Condition": {"StringEquals": {"s3:prefix": [], "k": "v"}}, "Comment": "dropped"}, {"Sid": "Three", "Principal": "*", "Condition": {"Bool": {"aws:SourceArn": ["a", "a"], "k": "v"}}}], "Id": "second"})]
  statement {
    sid = "Two"
    condition {
      test = "StringEquals"
      variable = "aws:SourceArn"
      values = ["b", "a"]
    }
    condition {
      test = "StringEquals"
      variable = "aws:SourceArn"
      values = ["home/&{aws:username}"]
    }
    condition {
      test = "ForAnyValue:StringLike"
      variable = "aws:SourceArn"
      values = [5, "home/&{aws:username}", true]
    }
  }
  statement {
    effect = null
    actions = []
    dynamic "principals" {
      for_each = [1, 2]
      content {
        type = "Federated"
        identifiers = ["Z"]
      }
    }
  }
}
data "aws_iam_policy_document" "generated_18" {
  statement {
    not_actions = ["kms:Decrypt"]
    resources = ["arn:aws:s3:::b/%"]
    principals {
      type = "AWS"
      identifiers = ["arn:aws:iam::111122223333:root"]
    }
    dynamic "principals" {
      for_each = [1, 2]
      content {
        type = "Service"
        identifiers = ["arn:aws:iam::111122223333:root"]
      }
    }
    principals {
      type = "Federated"
      identifiers = []
    }
    condition {
      test = "StringEquals"
      variable = "aws:SourceArn"
      values = []
    }
  }
  statement {
    sid = "Four"
    actions = ["s3:Get*", "*", "ec2:&{odd}"]
    resources = ["arn:aws:s3:::b/%"]
  }
}
data "aws_iam_policy_document" "generated_19" {
  source_policy_documents = [jsonencode({"Statement": [], "Version": "2012-10-17"}), jsonencode({"Statement": [], "Version": "2008-10-17"})]
}
data "aws_iam_policy_document" "generated_20" {
  source_policy_documents = [jsonencode({"Statement": [{"Sid": "Three", "effect": "Allow", "Action": ["S3:List*", "s3:Get*", "*"], "Resource": "é <&>", "Principal": "*", "Condition": {"StringEquals": {"aws:&{tag}": "a", "k": "v"}}, "Comment": "dropped"}], "Version": "2012-10-17"}), jsonencode({"Statement": [{"Sid": "Four", "Effect": "Allow", "Condition": {"ForAnyValue:StringLike": {"s3:prefix": "b", "k": "v"}}}, {"Sid": "Two", "NotAction": "a:b", "Resource": "arn:aws:s3:::b/%", "Principal": {"Federated": "ec2.amazonaws.com", "*": ["arn:aws:iam::111122223333:root"]}, "Condition": {"ForAnyValue:StringLike": {"aws:SourceArn": "say \"hi\"\n", "k": "v"}}, "Comment": "dropped"}]})]
  override_policy_documents = [jsonencode({"Statement": [{"Sid": "One", "Effect": "Deny", "Condition": {"StringEquals": {"aws:&{tag}": [], "k": "v"}}, "Comment": "dropped"}, {"Sid": "with space", "Effect": "", "NotAction": ["s3:GetObject", "ec2:&{odd}", "a:b"], "Resource": ["*", "arn:aws:s3:::b"], "Principal": {"Service": []}}], "Version": "2012-10-17"}), data.aws_iam_policy_document.generated_5.json]
  dynamic "statement" {
    for_each = []
    content {
      sid = "One${statement.key}"
      effect = null
      actions = ["*"]
      resources = ["arn:aws:s3:::b/*", "é <&>"]
      principals {
        type = "AWS"
        identifiers = []
      }
    }
  }
  dynamic "statement" {
    for_each = { b = 1, a = 2 }
    content {
      sid = "with space${statement.key}"
      effect = "Allow"
      actions = ["a:B", "s3:GetObject", "*"]
      resources = ["arn:aws:s3:::b/*"]
      not_principals {
        type = "Service"
        identifiers = ["z", "*"]
      }
    }
  }
}
data "aws_iam_policy_document" "generated_21" {
  source_policy_documents = [jsonencode({"Statement": [{"Sid": "One", "Resource": ["arn:aws:s3:::b/&{aws:username}/*", "arn:aws:s3:::b/&{aws:username}/*", "arn:aws:s3:::b/&{aws:username}/*"], "Principal": {"Federated": ["z", "Z", "a&{b}"], "AWS": ["arn:aws:iam::111122223333:root", "Z", "arn:aws:iam::111122223333:root"]}, "Condition": {"Bool": {"s3:prefix": ["a", "&{x}", "a"], "k": "v"}}, "Comment": "dropped"}], "Version": "2012-10-17"})]
  dynamic "statement" {
    for_each = []
    content {
      sid = "with space${statement.key}"
      actions = ["ec2:&{odd}"]
      resources = ["*", "arn:aws:s3:::b/*"]
      principals {
        type = "AWS"
        identifiers = ["Z"]
      }
      principals {
        type = "AWS"
        identifiers = ["Z"]
      }
      dynamic "principals" {
        for_each = [1, 2]
        content {
          type = "*"
          identifiers = ["111122223333"]
        }
      }
      condition {
        test = "Bool"
        variable = "s3:prefix"
        values = ["home/&{aws:username}", true]
      }
    }
  }
}
data "aws_iam_policy_document" "generated_22" {
  override_policy_documents = [jsonencode({"Statement": [{"NotAction": "*", "Resource": ["arn:aws:s3:::b/%"], "Principal": {"AWS": ["ec2.amazonaws.com", "z"], "*": ["*", "a&{b}", "Z"]}, "Condition": {"ForAnyValue:StringLike": {"aws:SourceArn": ["a"], "k": "v"}}, "Comment": "dropped"}, {"Sid": null, "effect": "", "Resource": [], "Principal": "*", "Condition": {"StringEquals": {"aws:SourceArn": true, "k": "v"}}, "Comment": "dropped"}]}), data.aws_iam_policy_document.generated_7.json]
}
data "aws_iam_policy_document" "generated_23" {
  override_policy_documents = [jsonencode({"Statement": [{"Sid": "Three", "Effect": "Allow", "Resource": ["*"]}]}), data.aws_iam_policy_document.generated_7.json]
  statement {
    sid = ""
    not_actions = ["s3:GetObject", "a:b"]
    not_resources = ["é <&>"]
    principals {
      type = "AWS"
      identifiers = ["*"]
    }
    principals {
      type = "*"
      identifiers = ["z"]
    }
    dynamic "principals" {
      for_each = [1, 2]
      content {
        type = "Federated"
        identifiers = ["arn:aws:iam::111122223333:root", "arn:aws:iam::111122223333:root"]
      }
    }
  }
  statement {
    sid = ""
    effect = null
    actions = ["*"]
    resources = ["*"]
    principals {
      type = "Service"
      identifiers = ["arn:aws:iam::111122223333:root"]
    }
    not_principals {
      type = "Service"
      identifiers = ["arn:aws:iam::111122223333:root", "arn:aws:iam::111122223333:root"]
    }
    dynamic "principals" {
      for_each = [1, 2]
      content {
        type = "Federated"
        identifiers = []
      }
    }
    condition {
      test = "StringEquals"
      variable = "aws:SourceArn"
      values = [true, "say \"hi\"\n"]
    }
  }
}
data "aws_iam_policy_document" "generated_24" {
  source_policy_documents = [jsonencode({"Statement": [{"Sid": "One", "Effect": "Allow", "Resource": "*"}, {"Sid": null, "Effect": "Allow", "NotAction": "S3:List*", "Resource": "arn:aws:s3:::b", "Principal": "*", "Comment": "dropped"}], "Id": "second"}), jsonencode({"Statement": [{"Effect": "Deny", "Action": ["ec2:&{odd}", "S3:List*", "S3:List*"], "Comment": "dropped"}], "Version": "2008-10-17"})]
  override_policy_documents = [jsonencode({"Statement": [{"Sid": null, "Resource": "arn:aws:s3:::b/&{aws:username}/*", "Principal": "*", "Condition": {"ForAnyValue:StringLike": {"aws:&{tag}": "say \"hi\"\n", "k": "v"}}, "Comment": "dropped"}]}), data.aws_iam_policy_document.generated_5.json]
  dynamic "statement" {
    for_each = { b = 1, a = 2 }
    content {
      sid = "Four${statement.key}"
      actions = ["S3:List*", "s3:GetObject", "ec2:&{odd}"]
      resources = ["arn:aws:s3:::b/*"]
      condition {
        test = "Bool"
        variable = "aws:SourceArn"
        values = ["home/&{aws:username}", "a", "b"]
      }
    }
  }
  statement {
    sid = "Three"
    actions = ["a:b", "s3:Get*"]
    resources = ["*"]
    principals {
      type = "*"
      identifiers = ["111122223333"]
    }
    dynamic "principals" {
      for_each = [1, 2]
      content {
        type = "Federated"
        identifiers = ["ec2.amazonaws.com", "111122223333", "a&{b}"]
      }
    }
    principals {
      type = "AWS"
      identifiers = ["a&{b}"]
    }
  }
}
data "aws_iam_policy_document" "generated_25" {
}
data "aws_iam_policy_document" "generated_26" {
  statement {
    sid = "Three"
    effect = "Allow"
    not_actions = ["kms:Decrypt"]
    not_resources = ["é <&>", "*", "arn:aws:s3:::b"]
    dynamic "principals" {
      for_each = [1, 2]
      content {
        type = "Federated"
        identifiers = ["arn:aws:iam::111122223333:root", "z"]
      }
    }
    dynamic "principals" {
      for_each = [1, 2]
      content {
        type = "Service"
        identifiers = ["z"]
      }
    }
    not_principals {
      type = "AWS"
      identifiers = []
    }
    condition {
      test = "Bool"
      variable = "aws:&{tag}"
      values = ["say \"hi\"\n"]
    }
    condition {
      test = "StringEquals"
      variable = "aws:&{tag}"
      values = []
    }
    condition {
      test = "ForAnyValue:StringLike"
      variable = "s3:prefix"
      values = ["home/&{aws:username}", true]
    }
  }
}
data "aws_iam_policy_document" "generated_27" {
  policy_id = ""
  dynamic "statement" {
    for_each = []
    content {
      sid = "Four${statement.key}"
      actions = ["a:B"]
      principals {
        type = "AWS"
        identifiers = []
      }
    }
  }
}
data "aws_iam_policy_document" "generated_28" {
  dynamic "statement" {
    for_each = ["x", "y"]
    content {
      sid = "with space${statement.key}"
      actions = ["kms:Decrypt", "a:B", "S3:List*"]
      resources = ["*", "*"]
      condition {
        test = "Bool"
        variable = "aws:&{tag}"
        values = ["say \"hi\"\n", "", true]
      }
    }
  }
}
data "aws_iam_policy_document" "generated_29" {
  dynamic "statement" {
    for_each = { b = 1, a = 2 }
    content {
      sid = "with space${statement.key}"
      effect = null
      resources = ["arn:aws:s3:::b/%", "arn:aws:s3:::b", "é <&>"]
      principals {
        type = "Service"
        identifiers = ["a&{b}"]
      }
      condition {
        test = "StringEquals"
        variable = "s3:prefix"
        values = ["say \"hi\"\n", "home/&{aws:username}"]
      }
    }
  }
  statement {
    sid = "Two"
    not_principals {
      type = "*"
      identifiers = ["111122223333"]
    }
    principals {
      type = "Federated"
      identifiers = ["a&{b}"]
    }
    principals {
      type = "Federated"
      identifiers = []
    }
    condition {
      test = "StringEquals"
      variable = "aws:SourceArn"
      values = [2.5, 2.5, "b"]
    }
    condition {
      test = "Bool"
      variable = "aws:SourceArn"
      values = ["home/&{aws:username}", true]
    }
    condition {
      test = "Bool"
      variable = "aws:SourceArn"
      values = ["b"]
    }
  }
}
data "aws_iam_policy_document" "generated_30" {
  source_policy_documents = [jsonencode({"Statement": [{"Sid": "Three", "effect": "Deny", "Principal": {"*": ["arn:aws:iam::111122223333:root"], "AWS": "Z"}, "Comment": "dropped"}], "Id": "first"})]
  override_policy_documents = [jsonencode({"Statement": [{"effect": "Deny", "NotAction": ["a:b"], "Resource": ["*"], "Condition": {"StringEquals": {"aws:&{tag}": ["b"], "k": "v"}}, "Comment": "dropped"}], "Version": "2008-10-17"}), data.aws_iam_policy_document.generated_4.json]
  statement {
    sid = ""
    effect = "Allow"
    actions = ["a:b", "a:B"]
    resources = ["*"]
    condition {
      test = "StringEquals"
      variable = "aws:&{tag}"
      values = []
    }
    condition {
      test = "ForAnyValue:StringLike"
      variable = "aws:SourceArn"
      values = [true]
    }
    condition {
      test = "ForAnyValue:StringLike"
      variable = "aws:&{tag}"
      values = ["say \"hi\"\n"]
    }
  }
  statement {
    actions = []
    resources = []
    condition {
      test = "StringEquals"
      variable = "aws:SourceArn"
      values = []
    }
  }
}
data "aws_iam_policy_document" "generated_31" {
  override_policy_documents = [jsonencode({"Statement": [{"Sid": "Three", "Effect": "", "NotAction": ["a:b"], "Resource": ["arn:aws:s3:::b/*", "*"], "Principal": {"*": "Z", "Federated": ["a&{b}", "arn:aws:iam::111122223333:root", "z"]}}, {"Sid": "Four", "effect": "Deny", "Resource": [], "Principal": "*", "Condition": {"ForAnyValue:StringLike": {"s3:prefix": ["&{x}"], "k": "v"}}, "Comment": "dropped"}]}), data.aws_iam_policy_document.generated_22.json]
  statement {
    sid = ""
    actions = ["s3:GetObject"]
    resources = []
    principals {
      type = "*"
      identifiers = ["Z"]
    }
    principals {
      type = "*"
      identifiers = ["111122223333"]
    }
    not_principals {
      type = "*"
      identifiers = ["z"]
    }
    condition {
      test = "StringEquals"
      variable = "s3:prefix"
      values = [2.5, "a", true]
    }
  }
  dynamic "statement" {
    for_each = []
    content {
      sid = "One${statement.key}"
      not_resources = ["é <&>", "*"]
    }
  }
}
data "aws_iam_policy_document" "generated_32" {
  statement {
    sid = "Three"
    actions = []
    not_resources = ["arn:aws:s3:::b/%"]
    condition {
      test = "StringEquals"
      variable = "aws:&{tag}"
      values = []
    }
  }
}
data "aws_iam_policy_document" "generated_33" {
  statement {
    sid = ""
    actions = ["sts:AssumeRole", "a:B"]
    resources = ["arn:aws:s3:::b"]
    principals {
      type = "AWS"
      identifiers = ["a&{b}"]
    }
    condition {
      test = "StringEquals"
      variable = "aws:SourceArn"
      values = ["home/&{aws:username}"]
    }
  }
  dynamic "statement" {
    for_each = ["x", "y"]
    content {
      sid = "with space${statement.key}"
      not_actions = ["*", "kms:Decrypt"]
      not_resources = ["arn:aws:s3:::b/*"]
      condition {
        test = "ForAnyValue:StringLike"
        variable = "aws:&{tag}"
        values = []
      }
    }
  }
}
data "aws_iam_policy_document" "generated_34" {
  source_policy_documents = [jsonencode({"Statement": [{"Effect": "Allow", "NotAction": "s3:Get*", "Resource": ["*", "arn:aws:s3:::b/&{aws:username}/*"], "Principal": "*", "Condition": {"StringEquals": {"aws:SourceArn": ["a", "&{x}", "&{x}"], "k": "v"}}, "Comment": "dropped"}, {"Sid": null, "effect": "Deny", "NotAction": ["a:B"], "Resource": "arn:aws:s3:::b/%", "Principal": {"AWS": ["arn:aws:iam::111122223333:root"]}}], "Version": "2012-10-17", "Id": "first"})]
  statement {
    sid = "One"
    effect = "Deny"
    actions = ["ec2:&{odd}"]
    resources = ["é <&>", "arn:aws:s3:::b/&{aws:username}/*", "arn:aws:s3:::b/*"]
  }
  statement {
    sid = "Three"
    not_actions = []
    resources = ["arn:aws:s3:::b/*", "*"]
  }
}
data "aws_iam_policy_document" "generated_35" {
  override_policy_documents = [jsonencode({"Statement": [], "Version": "2008-10-17"}), data.aws_iam_policy_document.generated_28.json]
}
data "aws_iam_policy_document" "generated_36" {
  source_policy_documents = [jsonencode({"Statement": [], "Id": "first"})]
  statement {
    sid = "One"
    resources = []
  }
  statement {
    sid = "Two"
    not_actions = []
    resources = ["é <&>"]
    dynamic "principals" {
      for_each = [1, 2]
      content {
        type = "Federated"
        identifiers = ["ec2.amazonaws.com", "ec2.amazonaws.com", "*"]
      }
    }
    condition {
      test = "StringEquals"
      variable = "aws:SourceArn"
      values = ["a", "a", ""]
    }
    condition {
      test = "StringEquals"
      variable = "s3:prefix"
      values = ["a", "home/&{aws:username}"]
    }
    condition {
      test = "ForAnyValue:StringLike"
      variable = "aws:SourceArn"
      values = []
    }
  }
}
data "aws_iam_policy_document" "generated_37" {
  policy_id = ""
  dynamic "statement" {
    for_each = { b = 1, a = 2 }
    content {
      sid = "One${statement.key}"
      actions = ["S3:List*", "*", "ec2:&{odd}"]
      resources = []
      condition {
        test = "StringEquals"
        variable = "aws:SourceArn"
        values = ["say \"hi\"\n", "a"]
      }
      condition {
        test = "StringEquals"
        variable = "aws:SourceArn"
        values = ["home/&{aws:username}", "say \"hi\"\n", "say \"hi\"\n"]
      }
      condition {
        test = "StringEquals"
        variable = "aws:&{tag}"
        values = []
      }
    }
  }
  statement {
    actions = ["*", "*", "kms:Decrypt"]
    resources = ["arn:aws:s3:::b", "arn:aws:s3:::b/*"]
    not_principals {
      type = "*"
      identifiers = ["arn:aws:iam::111122223333:root"]
    }
  }
}
data "aws_iam_policy_document" "generated_38" {
}
data "aws_iam_policy_document" "generated_39" {
  policy_id = ""
  source_policy_documents = [jsonencode({"Statement": [{"Sid": "Two", "Effect": "", "Action": ["ec2:&{odd}"], "Resource": ["arn:aws:s3:::b/%", "*"]}, {"Sid": "Four", "effect": "Allow", "Action": "*", "Resource": "arn:aws:s3:::b/*", "Principal": {"AWS": ["Z", "arn:aws:iam::111122223333:root", "ec2.amazonaws.com"], "Service": "111122223333"}, "Condition": {"StringEquals": {"aws:SourceArn": [], "k": "v"}}, "Comment": "dropped"}], "Version": "2008-10-17", "Id": "second"}), jsonencode({"Statement": [], "Id": "second"})]
  override_policy_documents = [jsonencode({"Statement": [{"Sid": "Four", "effect": "", "NotAction": "ec2:&{odd}", "Condition": {"ForAnyValue:StringLike": {"aws:&{tag}": [], "k": "v"}}, "Comment": "dropped"}], "Id": "second"}), data.aws_iam_policy_document.generated_10.json]
  statement {
    sid = "Four"
    effect = "Deny"
    actions = []
    resources = []
    condition {
      test = "ForAnyValue:StringLike"
      variable = "aws:SourceArn"
      values = []
    }
    condition {
      test = "Bool"
      variable = "aws:SourceArn"
      values = ["home/&{aws:username}", 5, "b"]
    }
    condition {
      test = "ForAnyValue:StringLike"
      variable = "aws:SourceArn"
      values = ["say \"hi\"\n"]
    }
  }
}
data "aws_iam_policy_document" "generated_40" {
}
data "aws_iam_policy_document" "generated_41" {
  statement {
    actions = ["a:b"]
    condition {
      test = "StringEquals"
      variable = "aws:SourceArn"
      values = []
    }
  }
}
data "aws_iam_policy_document" "generated_42" {
  statement {
    sid = "Four"
    actions = ["kms:Decrypt", "kms:Decrypt"]
    resources = []
    principals {
      type = "AWS"
      identifiers = ["111122223333"]
    }
    condition {
      test = "ForAnyValue:StringLike"
      variable = "s3:prefix"
      values = ["say \"hi\"\n", "a"]
    }
  }
}
data "aws_iam_policy_document" "generated_43" {
  dynamic "statement" {
    for_each = []
    content {
      sid = "with space${statement.key}"
      effect = "Deny"
      not_actions = ["ec2:&{odd}", "*"]
      resources = ["arn:aws:s3:::b/*", "*", "arn:aws:s3:::b/*"]
    }
  }
  statement {
    sid = ""
    effect = null
    not_actions = []
    resources = ["arn:aws:s3:::b/*", "arn:aws:s3:::b/&{aws:username}/*", "arn:aws:s3:::b/%"]
    dynamic "not_principals" {
      for_each = [1, 2]
      content {
        type = "Federated"
        identifiers = []
      }
    }
    condition {
      test = "StringEquals"
      variable = "aws:&{tag}"
      values = [5, 2.5]
    }
    condition {
      test = "StringEquals"
      variable = "aws:SourceArn"
      values = [true, 2.5, ""]
    }
    condition {
      test = "ForAnyValue:StringLike"
      variable = "aws:SourceArn"
      values = ["say \"hi\"\n"]
    }
  }
}
data "aws_iam_policy_document" "generated_44" {
  statement {
    sid = ""
    not_actions = ["a:b", "kms:Decrypt", "s3:Get*"]
    not_resources = ["é <&>", "é <&>", "é <&>"]
  }
  statement {
    effect = "Deny"
    actions = ["a:B"]
    principals {
      type = "Service"
      identifiers = []
    }
  }
}
data "aws_iam_policy_document" "generated_45" {
  statement {
    sid = "Two"
    effect = "Allow"
    actions = []
    resources = []
    principals {
      type = "Federated"
      identifiers = ["Z"]
    }
    condition {
      test = "StringEquals"
      variable = "aws:SourceArn"
      values = [true, "say \"hi\"\n", 2.5]
    }
    condition {
      test = "StringEquals"
      variable = "s3:prefix"
      values = ["home/&{aws:username}", true, 2.5]
    }
    condition {
      test = "StringEquals"
      variable = "s3:prefix"
      values = [2.5, "say \"hi\"\n", 2.5]
    }
  }
}
data "aws_iam_policy_document" "generated_46" {
  policy_id = "own"
  override_policy_documents = [jsonencode({"Statement": [{"Effect": "", "Action": [], "Resource": "é <&>", "Principal": {"Federated": "ec2.amazonaws.com", "AWS": "arn:aws:iam::111122223333:root"}, "Comment": "dropped"}, {"Sid": null, "Effect": "Deny", "Action": ["S3:List*", "a:b", "S3:List*"], "Resource": ["arn:aws:s3:::b/*", "é <&>"], "Principal": {"Federated": "z"}, "Comment": "dropped"}], "Version": "2012-10-17"}), data.aws_iam_policy_document.generated_20.json]
  statement {
    sid = "Three"
    effect = "Deny"
    principals {
      type = "*"
      identifiers = []
    }
    principals {
      type = "AWS"
      identifiers = ["111122223333"]
    }
    principals {
      type = "Federated"
      identifiers = ["a&{b}"]
    }
  }
}
data "aws_iam_policy_document" "generated_47" {
  statement {
    sid = ""
    actions = ["sts:AssumeRole"]
    principals {
      type = "AWS"
      identifiers = ["ec2.amazonaws.com", "arn:aws:iam::111122223333:root", "111122223333"]
    }
  }
}
data "aws_iam_policy_document" "generated_48" {
  policy_id = "own"
  statement {
    sid = "with space"
    effect = "Allow"
    actions = ["ec2:&{odd}", "kms:Decrypt"]
    resources = ["arn:aws:s3:::b", "arn:aws:s3:::b"]
    principals {
      type = "AWS"
      identifiers = ["arn:aws:iam::111122223333:root"]
    }
    principals {
      type = "*"
      identifiers = ["ec2.amazonaws.com"]
    }
    principals {
      type = "*"
      identifiers = ["111122223333"]
    }
    condition {
      test = "ForAnyValue:StringLike"
      variable = "s3:prefix"
      values = ["b"]
    }
  }
}
data "aws_iam_policy_document" "generated_49" {
  statement {
    not_actions = ["a:b"]
    resources = ["arn:aws:s3:::b", "é <&>", "*"]
    principals {
      type = "AWS"
      identifiers = ["Z", "z"]
    }
  }
}
data "aws_iam_policy_document" "generated_50" {
  dynamic "statement" {
    for_each = []
    content {
      sid = "Two${statement.key}"
      actions = ["a:B", "a:B", "kms:Decrypt"]
      resources = []
      principals {
        type = "Federated"
        identifiers = ["a&{b}", "a&{b}", "arn:aws:iam::111122223333:root"]
      }
    }
  }
  statement {
    actions = ["a:B"]
    resources = ["arn:aws:s3:::b/&{aws:username}/*"]
    principals {
      type = "AWS"
      identifiers = ["a&{b}", "111122223333"]
    }
  }
}
data "aws_iam_policy_document" "generated_51" {
  source_policy_documents = [jsonencode({"Statement": [{"Sid": null, "Effect": "Allow", "Condition": {"ForAnyValue:StringLike": {"aws:SourceArn": "say \"hi\"\n", "k": "v"}}}]})]
  override_policy_documents = [jsonencode({"Statement": [{"Sid": "with space", "effect": "Allow", "NotAction": "*", "Resource": ["arn:aws:s3:::b/%"], "Principal": {"AWS": "111122223333"}, "Condition": {"StringEquals": {"aws:SourceArn": ["b", "b"], "k": "v"}}, "Comment": "dropped"}, {"Effect": "Deny", "Resource": "arn:aws:s3:::b/*", "Principal": "*", "Condition": {"Bool": {"aws:SourceArn": ["&{x}"], "k": "v"}}, "Comment": "dropped"}]}), data.aws_iam_policy_document.generated_27.json]
  statement {
    not_actions = ["a:b"]
    resources = ["é <&>"]
    principals {
      type = "Federated"
      identifiers = ["*", "z"]
    }
    dynamic "principals" {
      for_each = [1, 2]
      content {
        type = "*"
        identifiers = ["*"]
      }
    }
    not_principals {
      type = "Federated"
      identifiers = ["111122223333", "*"]
    }
    condition {
      test = "Bool"
      variable = "aws:&{tag}"
      values = ["home/&{aws:username}"]
    }
  }
}
data "aws_iam_policy_document" "generated_52" {
  override_policy_documents = [jsonencode({"Statement": [], "Version": "2008-10-17", "Id": "second"}), data.aws_iam_policy_document.generated_13.json]
}
data "aws_iam_policy_document" "generated_53" {
  override_policy_documents = [jsonencode({"Statement": [], "Version": "2008-10-17"}), data.aws_iam_policy_document.generated_10.json]
  statement {
    effect = "Allow"
    actions = ["s3:GetObject"]
    resources = ["arn:aws:s3:::b/&{aws:username}/*", "é <&>", "arn:aws:s3:::b/&{aws:username}/*"]
    condition {
      test = "StringEquals"
      variable = "s3:prefix"
      values = ["", 5, "home/&{aws:username}"]
    }
  }
  statement {
    sid = "Two"
    actions = ["ec2:&{odd}", "kms:Decrypt"]
    not_resources = ["arn:aws:s3:::b/%"]
  }
}
data "aws_iam_policy_document" "generated_54" {
  source_policy_documents = [jsonencode({"Statement": [], "Version": "2012-10-17"}), jsonencode({"Statement": [{"Sid": "Four", "effect": "Allow", "NotAction": ["*"], "Comment": "dropped"}, {"Sid": "Two", "effect": "", "Resource": [], "Principal": "*", "Condition": {"ForAnyValue:StringLike": {"aws:SourceArn": "say \"hi\"\n", "k": "v"}}, "Comment": "dropped"}], "Version": "2012-10-17"})]
  override_policy_documents = [jsonencode({"Statement": [], "Version": "2012-10-17"}), data.aws_iam_policy_document.generated_19.json]
  statement {
    sid = "Four"
    resources = []
    dynamic "not_principals" {
      for_each = [1, 2]
      content {
        type = "Service"
        identifiers = []
      }
    }
    dynamic "principals" {
      for_each = [1, 2]
      content {
        type = "AWS"
        identifiers = ["ec2.amazonaws.com", "arn:aws:iam::111122223333:root"]
      }
    }
    principals {
      type = "AWS"
      identifiers = ["arn:aws:iam::111122223333:root"]
    }
  }
}
data "aws_iam_policy_document" "generated_55" {
  dynamic "statement" {
    for_each = []
    content {
      sid = "Three${statement.key}"
      actions = []
      not_resources = ["arn:aws:s3:::b/%"]
      principals {
        type = "AWS"
        identifiers = ["z"]
      }
    }
  }
}
data "aws_iam_policy_document" "generated_56" {
  statement {
    sid = ""
    actions = []
    not_resources = ["arn:aws:s3:::b"]
    principals {
      type = "AWS"
      identifiers = ["*", "a&{b}"]
    }
    condition {
      test = "Bool"
      variable = "aws:SourceArn"
      values = []
    }
    condition {
      test = "StringEquals"
      variable = "aws:&{tag}"
      values = ["say \"hi\"\n"]
    }
    condition {
      test = "Bool"
      variable = "aws:SourceArn"
      values = ["say \"hi\"\n", 2.5, true]
    }
  }
}
data "aws_iam_policy_document" "generated_57" {
  source_policy_documents = [jsonencode({"Statement": []})]
  override_policy_documents = [jsonencode({"Statement": [], "Id": "second"}), data.aws_iam_policy_document.generated_45.json]
  statement {
    sid = "with space"
    not_actions = ["S3:List*"]
    resources = []
    principals {
      type = "AWS"
      identifiers = []
    }
  }
}
data "aws_iam_policy_document" "generated_58" {
  policy_id = ""
  source_policy_documents = [jsonencode({"Statement": [{"Sid": null, "Effect": "Allow", "Action": ["S3:List*", "S3:List*", "sts:AssumeRole"], "Resource": [], "Principal": {"Federated": ["111122223333"], "AWS": "111122223333"}, "Condition": {"StringEquals": {"aws:&{tag}": ["b"], "k": "v"}}, "Comment": "dropped"}, {"Sid": "One", "effect": "", "NotAction": "s3:Get*", "Resource": [], "Comment": "dropped"}], "Id": "second"})]
}
data "aws_iam_policy_document" "generated_59" {
  statement {
    sid = "with space"
    actions = ["*", "sts:AssumeRole"]
    principals {
      type = "*"
      identifiers = ["111122223333", "a&{b}", "111122223333"]
    }
  }
  statement {
    actions = []
    resources = ["é <&>"]
  }
}
data "aws_iam_policy_document" "generated_60" {
  policy_id = ""
  source_policy_documents = [jsonencode({"Statement": [{"Resource": [], "Principal": "*", "Comment": "dropped"}, {"Sid": "Four", "Principal": "*", "Condition": {"Bool": {"s3:prefix": "home/&{aws:username}", "k": "v"}}}], "Version": "2012-10-17"}), jsonencode({"Statement": [{"Sid": "with space", "effect": "", "Action": "kms:Decrypt", "Resource": ["é <&>", "arn:aws:s3:::b/*", "é <&>"], "Principal": {"Service": [], "Federated": ["arn:aws:iam::111122223333:root", "a&{b}", "Z"]}, "Condition": {"StringEquals": {"aws:&{tag}": "", "k": "v"}}, "Comment": "dropped"}], "Version": "2012-10-17"})]
  statement {
    sid = "Four"
    resources = ["arn:aws:s3:::b/%"]
    condition {
      test = "StringEquals"
      variable = "aws:&{tag}"
      values = ["b", "a"]
    }
    condition {
      test = "StringEquals"
      variable = "aws:&{tag}"
      values = [5, 2.5, "say \"hi\"\n"]
    }
    condition {
      test = "Bool"
      variable = "aws:&{tag}"
      values = ["a"]
    }
  }
}
data "aws_iam_policy_document" "generated_61" {
  source_policy_documents = [jsonencode({"Statement": [{"effect": "Deny", "Principal": {"Service": "Z", "AWS": "Z"}, "Comment": "dropped"}, {"Effect": "", "Resource": ["*", "é <&>"], "Principal": "*", "Condition": {"ForAnyValue:StringLike": {"aws:&{tag}": ["b", "b"], "k": "v"}}, "Comment": "dropped"}], "Version": "2012-10-17"})]
  override_policy_documents = [jsonencode({"Statement": [{"Sid": "Three", "effect": "Deny", "Action": ["ec2:&{odd}"], "Resource": "arn:aws:s3:::b/*", "Condition": {"StringEquals": {"aws:SourceArn": 5, "k": "v"}}, "Comment": "dropped"}], "Version": "2008-10-17", "Id": "second"}), data.aws_iam_policy_document.generated_32.json]
  statement {
    not_actions = ["S3:List*", "s3:Get*"]
    not_resources = []
    principals {
      type = "*"
      identifiers = ["ec2.amazonaws.com"]
    }
    condition {
      test = "StringEquals"
      variable = "s3:prefix"
      values = [5]
    }
    condition {
      test = "Bool"
      variable = "aws:&{tag}"
      values = ["b"]
    }
    condition {
      test = "StringEquals"
      variable = "aws:&{tag}"
      values = []
    }
  }
  dynamic "statement" {
    for_each = []
    content {
      sid = "Four${statement.key}"
      actions = ["S3:List*", "s3:Get*", "a:B"]
      resources = ["arn:aws:s3:::b"]
      condition {
        test = "StringEquals"
        variable = "s3:prefix"
        values = []
      }
      condition {
        test = "ForAnyValue:StringLike"
        variable = "aws:&{tag}"
        values = [true]
      }
      condition {
        test = "StringEquals"
        variable = "aws:SourceArn"
        values = []
      }
    }
  }
}
data "aws_iam_policy_document" "generated_62" {
  policy_id = "own"
  source_policy_documents = [jsonencode({"Statement": [{"Effect": "Allow", "Resource": "arn:aws:s3:::b", "Principal": "*", "Condition": {"StringEquals": {"aws:&{tag}": [], "k": "v"}}}, {"Sid": "One", "effect": "Allow", "Resource": ["arn:aws:s3:::b/&{aws:username}/*"], "Condition": {"ForAnyValue:StringLike": {"aws:&{tag}": ["b"], "k": "v"}}}], "Id": "first"}), jsonencode({"Statement": [{"Sid": "Three", "Resource": ["arn:aws:s3:::b/*", "arn:aws:s3:::b/*"], "Principal": "*"}, {"Sid": "with space", "effect": "Deny", "Action": ["sts:AssumeRole"], "Resource": "é <&>", "Principal": "*", "Condition": {"StringEquals": {"s3:prefix": ["b"], "k": "v"}}}], "Version": "2012-10-17"})]
  statement {
    sid = ""
    actions = []
    resources = []
    dynamic "principals" {
      for_each = [1, 2]
      content {
        type = "Federated"
        identifiers = ["*"]
      }
    }
    not_principals {
      type = "Federated"
      identifiers = ["a&{b}", "ec2.amazonaws.com"]
    }
    dynamic "principals" {
      for_each = [1, 2]
      content {
        type = "AWS"
        identifiers = ["*", "111122223333", "arn:aws:iam::111122223333:root"]
      }
    }
  }
}
data "aws_iam_policy_document" "generated_63" {
}
data "aws_iam_policy_document" "generated_64" {
  policy_id = "own"
  override_policy_documents = [jsonencode({"Statement": [{"Sid": "Three", "Action": "*", "Principal": "*", "Comment": "dropped"}]}), data.aws_iam_policy_document.generated_8.json]
  statement {
    sid = "Three"
    actions = ["*"]
    resources = []
  }
}
data "aws_iam_policy_document" "generated_65" {
  statement {
    sid = "Two"
    actions = ["ec2:&{odd}"]
    resources = ["arn:aws:s3:::b/*"]
    dynamic "not_principals" {
      for_each = [1, 2]
      content {
        type = "Federated"
        identifiers = ["arn:aws:iam::111122223333:root"]
      }
    }
    condition {
      test = "StringEquals"
      variable = "aws:SourceArn"
      values = ["", "say \"hi\"\n"]
    }
    condition {
      test = "Bool"
      variable = "aws:&{tag}"
      values = ["home/&{aws:username}", "a", true]
    }
    condition {
      test = "ForAnyValue:StringLike"
      variable = "s3:prefix"
      values = ["b", "b"]
    }
  }
  statement {
    actions = ["a:B"]
    resources = ["arn:aws:s3:::b/%"]
    dynamic "principals" {
      for_each = [1, 2]
      content {
        type = "Service"
        identifiers = ["111122223333"]
      }
    }
    condition {
      test = "Bool"
      variable = "aws:SourceArn"
      values = ["home/&{aws:username}"]
    }
    condition {
      test = "ForAnyValue:StringLike"
      variable = "aws:&{tag}"
      values = []
    }
    condition {
      test = "ForAnyValue:StringLike"
      variable = "s3:prefix"
      values = [true, ""]
    }
  }
}
data "aws_iam_policy_document" "generated_66" {
  source_policy_documents = [jsonencode({"Statement": [{"Resource": ["*"], "Principal": {"*": "z", "Service": "z"}, "Comment": "dropped"}], "Id": "second"})]
  override_policy_documents = [jsonencode({"Statement": [{"Sid": "with space", "Effect": "Deny", "Action": ["sts:AssumeRole", "s3:Get*"], "Principal": {"AWS": []}, "Comment": "dropped"}, {"Sid": "Four", "Effect": "Deny", "Resource": ["arn:aws:s3:::b/%"], "Principal": "*", "Condition": {"StringEquals": {"aws:SourceArn": 2.5, "k": "v"}}, "Comment": "dropped"}]}), data.aws_iam_policy_document.generated_50.json]
}
data "aws_iam_policy_document" "generated_67" {
  statement {
    actions = ["sts:AssumeRole", "kms:Decrypt"]
    resources = ["arn:aws:s3:::b"]
  }
}
data "aws_iam_policy_document" "generated_68" {
  source_policy_documents = [jsonencode({"Statement": [{"Sid": "with space", "Resource": ["é <&>", "*"], "Principal": "*", "Condition": {"StringEquals": {"aws:SourceArn": ["a", "a"], "k": "v"}}, "Comment": "dropped"}], "Version": "2012-10-17"})]
  override_policy_documents = [jsonencode({"Statement": [{"Sid": "Two", "effect": "", "Resource": ["arn:aws:s3:::b/*", "arn:aws:s3:::b/&{aws:username}/*"], "Principal": "*"}], "Id": "first"}), data.aws_iam_policy_document.generated_37.json]
  statement {
    sid = "with space"
    effect = "Deny"
    actions = ["S3:List*"]
    resources = ["arn:aws:s3:::b/&{aws:username}/*", "é <&>"]
    dynamic "principals" {
      for_each = [1, 2]
      content {
        type = "Service"
        identifiers = ["ec2.amazonaws.com"]
      }
    }
    principals {
      type = "AWS"
      identifiers = ["a&{b}"]
    }
    principals {
      type = "*"
      identifiers = ["z", "ec2.amazonaws.com", "*"]
    }
  }
  statement {
    sid = ""
    actions = ["s3:Get*"]
  }
}
data "aws_iam_policy_document" "generated_69" {
  source_policy_documents = [jsonencode({"Statement": []})]
  override_policy_documents = [jsonencode({"Statement": [{"Sid": "with space", "Effect": "", "Resource": "é <&>", "Principal": "*", "Condition": {"Bool": {"aws:SourceArn": ["b"], "k": "v"}}, "Comment": "dropped"}, {"Sid": "Four", "Effect": "Allow", "NotAction": "a:B", "Principal": "*"}], "Version": "2008-10-17"}), data.aws_iam_policy_document.generated_52.json]
}
data "aws_iam_policy_document" "generated_70" {
  source_policy_documents = [jsonencode({"Statement": [{"Sid": "Three", "Effect": "Deny", "NotAction": ["kms:Decrypt", "s3:Get*", "S3:List*"], "Resource": ["é <&>"], "Principal": {"AWS": "arn:aws:iam::111122223333:root"}, "Comment": "dropped"}, {"Effect": "Deny", "NotAction": "s3:Get*", "Principal": {"AWS": ["*", "arn:aws:iam::111122223333:root", "arn:aws:iam::111122223333:root"], "Federated": "z"}, "Condition": {"StringEquals": {"aws:SourceArn": ["b"], "k": "v"}}}], "Version": "2008-10-17"})]
  statement {
    effect = null
    not_actions = []
    not_resources = []
    dynamic "not_principals" {
      for_each = [1, 2]
      content {
        type = "AWS"
        identifiers = ["*", "z", "z"]
      }
    }
    condition {
      test = "Bool"
      variable = "s3:prefix"
      values = ["say \"hi\"\n"]
    }
  }
  dynamic "statement" {
    for_each = []
    content {
      sid = "One${statement.key}"
      actions = ["s3:Get*"]
      resources = ["é <&>"]
      condition {
        test = "StringEquals"
        variable = "s3:prefix"
        values = [2.5, "", 5]
      }
      condition {
        test = "ForAnyValue:StringLike"
        variable = "aws:SourceArn"
        values = ["say \"hi\"\n"]
      }
      condition {
        test = "ForAnyValue:StringLike"
        variable = "aws:SourceArn"
        values = ["say \"hi\"\n"]
      }
    }
  }
}
data "aws_iam_policy_document" "generated_71" {
  source_policy_documents = [jsonencode({"Statement": [], "Version": "2008-10-17", "Id": "first"}), jsonencode({"Statement": [{"Sid": "with space", "Effect": "", "Resource": "arn:aws:s3:::b/*", "Principal": "*", "Condition": {"StringEquals": {"aws:&{tag}": 5, "k": "v"}}, "Comment": "dropped"}, {"Sid": null, "effect": "Deny", "NotAction": ["kms:Decrypt"], "Resource": ["arn:aws:s3:::b"], "Principal": {"AWS": ["ec2.amazonaws.com"]}, "Condition": {"StringEquals": {"aws:SourceArn": "b", "k": "v"}}, "Comment": "dropped"}], "Version": "2008-10-17", "Id": "first"})]
  statement {
    sid = ""
    actions = ["sts:AssumeRole", "a:B", "kms:Decrypt"]
    resources = []
    dynamic "principals" {
      for_each = [1, 2]
      content {
        type = "AWS"
        identifiers = ["arn:aws:iam::111122223333:root"]
      }
    }
  }
}
data "aws_iam_policy_document" "generated_72" {
  dynamic "statement" {
    for_each = ["x", "y"]
    content {
      sid = "with space${statement.key}"
      actions = ["ec2:&{odd}"]
      not_resources = []
      not_principals {
        type = "AWS"
        identifiers = ["*", "111122223333", "arn:aws:iam::111122223333:root"]
      }
      condition {
        test = "StringEquals"
        variable = "aws:SourceArn"
        values = ["home/&{aws:username}", ""]
      }
    }
  }
}
data "aws_iam_policy_document" "generated_73" {
  source_policy_documents = [jsonencode({"Statement": [{"Sid": "with space", "effect": "Deny", "Action": "a:b", "Resource": "arn:aws:s3:::b/%", "Condition": {"StringEquals": {"aws:SourceArn": ["&{x}", "a", "&{x}"], "k": "v"}}}], "Version": "2008-10-17", "Id": "second"})]
}
data "aws_iam_policy_document" "generated_74" {
  source_policy_documents = [jsonencode({"Statement": [{"Sid": null, "effect": "Allow", "Action": "S3:List*", "Resource": ["arn:aws:s3:::b/*", "é <&>", "arn:aws:s3:::b/%"], "Condition": {"StringEquals": {"s3:prefix": "home/&{aws:username}", "k": "v"}}}]})]
  override_policy_documents = [jsonencode({"Statement": [{"Effect": "Allow", "Action": ["s3:Get*", "s3:GetObject"], "Resource": ["arn:aws:s3:::b/&{aws:username}/*", "arn:aws:s3:::b/&{aws:username}/*"], "Principal": "*", "Condition": {"ForAnyValue:StringLike": {"aws:&{tag}": ["a", "a"], "k": "v"}}}], "Version": "2008-10-17"}), data.aws_iam_policy_document.generated_53.json]
  statement {
    sid = "Four"
    not_actions = ["*"]
    resources = ["arn:aws:s3:::b/*", "é <&>"]
    principals {
      type = "AWS"
      identifiers = []
    }
  }
  dynamic "statement" {
    for_each = ["x", "y"]
    content {
      sid = "Two${statement.key}"
      actions = ["a:b", "a:b", "kms:Decrypt"]
      resources = ["arn:aws:s3:::b"]
      not_principals {
        type = "Service"
        identifiers = []
      }
    }
  }
}
data "aws_iam_policy_document" "generated_75" {
  source_policy_documents = [jsonencode({"Statement": [], "Version": "2008-10-17"}), jsonencode({"Statement": [], "Id": "first"})]
  dynamic "statement" {
    for_each = ["x", "y"]
    content {
      sid = "Two${statement.key}"
      actions = ["ec2:&{odd}", "*"]
      resources = ["é <&>"]
      principals {
        type = "Federated"
        identifiers = ["Z"]
      }
      dynamic "principals" {
        for_each = [1, 2]
        content {
          type = "AWS"
          identifiers = ["*", "111122223333", "111122223333"]
        }
      }
      principals {
        type = "Federated"
        identifiers = ["Z", "ec2.amazonaws.com", "z"]
      }
    }
  }
}
data "aws_iam_policy_document" "generated_76" {
  override_policy_documents = [jsonencode({"Statement": [], "Version": "2012-10-17"}), data.aws_iam_policy_document.generated_29.json]
  statement {
    sid = "Three"
    not_actions = ["a:b"]
    resources = ["*", "arn:aws:s3:::b/*"]
    principals {
      type = "Service"
      identifiers = ["*"]
    }
    condition {
      test = "Bool"
      variable = "s3:prefix"
      values = [true, "say \"hi\"\n", "b"]
    }
  }
  statement {
    sid = "with space"
    actions = ["a:b"]
    not_resources = ["arn:aws:s3:::b/&{aws:username}/*"]
    principals {
      type = "AWS"
      identifiers = ["a&{b}", "z"]
    }
    condition {
      test = "StringEquals"
      variable = "s3:prefix"
      values = [5, "b", true]
    }
    condition {
      test = "ForAnyValue:StringLike"
      variable = "aws:SourceArn"
      values = [5]
    }
    condition {
      test = "Bool"
      variable = "s3:prefix"
      values = ["", "say \"hi\"\n"]
    }
  }
}
data "aws_iam_policy_document" "generated_77" {
  policy_id = ""
  source_policy_documents = [jsonencode({"Statement": []})]
  statement {
    sid = "with space"
    effect = "Deny"
    actions = []
    resources = ["arn:aws:s3:::b/%", "arn:aws:s3:::b/%"]
    dynamic "principals" {
      for_each = [1, 2]
      content {
        type = "AWS"
        identifiers = ["*", "arn:aws:iam::111122223333:root"]
      }
    }
    condition {
      test = "StringEquals"
      variable = "s3:prefix"
      values = [""]
    }
  }
}
data "aws_iam_policy_document" "generated_78" {
}
data "aws_iam_policy_document" "generated_79" {
  override_policy_documents = [jsonencode({"Statement": [{"Sid": null, "Resource": "arn:aws:s3:::b/*", "Principal": "*"}], "Version": "2012-10-17"}), data.aws_iam_policy_document.generated_66.json]
  dynamic "statement" {
    for_each = ["x", "y"]
    content {
      sid = "Four${statement.key}"
      effect = null
      actions = ["s3:GetObject"]
      resources = ["arn:aws:s3:::b/%", "arn:aws:s3:::b", "é <&>"]
    }
  }
}
data "aws_iam_policy_document" "generated_80" {
}
data "aws_iam_policy_document" "generated_81" {
  policy_id = ""
  source_policy_documents = [jsonencode({"Statement": [{"Sid": "with space", "Action": "ec2:&{odd}", "Resource": ["arn:aws:s3:::b", "é <&>"], "Principal": "*", "Comment": "dropped"}, {"Sid": "One", "NotAction": "a:b", "Condition": {"Bool": {"aws:SourceArn": "a", "k": "v"}}, "Comment": "dropped"}], "Version": "2012-10-17", "Id": "first"}), jsonencode({"Statement": [], "Version": "2012-10-17", "Id": "first"})]
  override_policy_documents = [jsonencode({"Statement": [{"Sid": "Three", "Effect": "Allow", "Action": [], "Resource": "arn:aws:s3:::b", "Condition": {"ForAnyValue:StringLike": {"aws:&{tag}": 5, "k": "v"}}, "Comment": "dropped"}], "Version": "2008-10-17"}), data.aws_iam_policy_document.generated_50.json]
  statement {
    sid = "Two"
    actions = []
    resources = []
    principals {
      type = "Federated"
      identifiers = ["Z", "111122223333"]
    }
    dynamic "principals" {
      for_each = [1, 2]
      content {
        type = "*"
        identifiers = ["ec2.amazonaws.com", "Z", "arn:aws:iam::111122223333:root"]
      }
    }
    dynamic "principals" {
      for_each = [1, 2]
      content {
        type = "*"
        identifiers = ["Z"]
      }
    }
  }
}
data "aws_iam_policy_document" "generated_82" {
  source_policy_documents = [jsonencode({"Statement": []})]
  statement {
    sid = "Four"
    effect = "Deny"
    actions = ["s3:Get*"]
    not_resources = ["arn:aws:s3:::b/&{aws:username}/*"]
  }
  statement {
    sid = ""
    not_actions = ["s3:GetObject", "a:B", "*"]
    resources = []
    not_principals {
      type = "AWS"
      identifiers = ["*", "arn:aws:iam::111122223333:root", "ec2.amazonaws.com"]
    }
    condition {
      test = "Bool"
      variable = "aws:&{tag}"
      values = ["home/&{aws:username}", "b", true]
    }
    condition {
      test = "StringEquals"
      variable = "s3:prefix"
      values = []
    }
    condition {
      test = "ForAnyValue:StringLike"
      variable = "aws:SourceArn"
      values = [true, 5]
    }
  }
}
data "aws_iam_policy_document" "generated_83" {
  statement {
    effect = "Deny"
    actions = ["ec2:&{odd}", "S3:List*"]
    resources = ["*"]
    principals {
      type = "Federated"
      identifiers = []
    }
    condition {
      test = "Bool"
      variable = "aws:&{tag}"
      values = [2.5, true]
    }
    condition {
      test = "ForAnyValue:StringLike"
      variable = "aws:SourceArn"
      values = ["b", true]
    }
    condition {
      test = "Bool"
      variable = "aws:SourceArn"
      values = [2.5]
    }
  }
}
data "aws_iam_policy_document" "generated_84" {
  source_policy_documents = [jsonencode({"Statement": []}), jsonencode({"Statement": [{"Effect": "Deny", "Resource": ["arn:aws:s3:::b/&{aws:username}/*", "arn:aws:s3:::b/&{aws:username}/*", "arn:aws:s3:::b/*"], "Principal": {"*": ["*"], "AWS": ["111122223333", "a&{b}", "a&{b}"]}, "Condition": {"StringEquals": {"aws:SourceArn": ["b", "&{x}"], "k": "v"}}}, {"Action": ["s3:GetObject", "a:B"], "Resource": ["arn:aws:s3:::b/&{aws:username}/*", "*", "*"], "Principal": "*", "Condition": {"ForAnyValue:StringLike": {"aws:&{tag}": ["a"], "k": "v"}}, "Comment": "dropped"}], "Version": "2008-10-17"})]
  override_policy_documents = [jsonencode({"Statement": []}), data.aws_iam_policy_document.generated_59.json]
}
data "aws_iam_policy_document" "generated_85" {
  override_policy_documents = [jsonencode({"Statement": [], "Id": "first"}), data.aws_iam_policy_document.generated_64.json]
  statement {
    sid = "Three"
    actions = ["a:b", "S3:List*"]
    resources = []
    principals {
      type = "*"
      identifiers = ["arn:aws:iam::111122223333:root"]
    }
    principals {
      type = "AWS"
      identifiers = ["arn:aws:iam::111122223333:root", "a&{b}", "ec2.amazonaws.com"]
    }
    principals {
      type = "Federated"
      identifiers = []
    }
    condition {
      test = "StringEquals"
      variable = "s3:prefix"
      values = ["b"]
    }
  }
}
data "aws_iam_policy_document" "generated_86" {
  override_policy_documents = [jsonencode({"Statement": [], "Version": "2012-10-17", "Id": "first"}), data.aws_iam_policy_document.generated_70.json]
}
data "aws_iam_policy_document" "generated_87" {
  source_policy_documents = [jsonencode({"Statement": [{"Sid": null, "Action": ["s3:Get*"], "Resource": "arn:aws:s3:::b/&{aws:username}/*", "Principal": {"*": "a&{b}", "Service": ["111122223333"]}, "Condition": {"StringEquals": {"aws:SourceArn": "home/&{aws:username}", "k": "v"}}}, {"Resource": "é <&>", "Condition": {"StringEquals": {"aws:&{tag}": ["&{x}"], "k": "v"}}, "Comment": "dropped"}]}), jsonencode({"Statement": [{"Sid": "Two", "NotAction": "sts:AssumeRole", "Resource": "arn:aws:s3:::b", "Condition": {"StringEquals": {"s3:prefix": 5, "k": "v"}}, "Comment": "dropped"}, {"Sid": "Three", "Action": ["s3:GetObject"], "Resource": ["arn:aws:s3:::b/%", "arn:aws:s3:::b/&{aws:username}/*"], "Principal": "*", "Comment": "dropped"}], "Version": "2008-10-17"})]
  statement {
    sid = "Four"
    actions = []
    resources = ["arn:aws:s3:::b/&{aws:username}/*", "arn:aws:s3:::b"]
    condition {
      test = "StringEquals"
      variable = "aws:SourceArn"
      values = [2.5, "b"]
    }
  }
  statement {
    sid = "Three"
    effect = "Allow"
    actions = ["S3:List*"]
    resources = ["arn:aws:s3:::b", "arn:aws:s3:::b"]
  }
}
data "aws_iam_policy_document" "generated_88" {
  policy_id = ""
  source_policy_documents = [jsonencode({"Statement": [{"Effect": "Allow", "NotAction": "kms:Decrypt", "Resource": ["arn:aws:s3:::b/&{aws:username}/*"], "Condition": {"Bool": {"aws:SourceArn": ["a"], "k": "v"}}, "Comment": "dropped"}], "Id": "second"})]
}
data "aws_iam_policy_document" "generated_89" {
  statement {
    sid = ""
    actions = ["*", "*"]
    resources = ["arn:aws:s3:::b/&{aws:username}/*"]
    principals {
      type = "*"
      identifiers = ["*", "*"]
    }
  }
}
data "aws_iam_policy_document" "generated_90" {
  statement {
    sid = "Three"
    not_actions = ["sts:AssumeRole"]
    resources = ["é <&>", "arn:aws:s3:::b/%"]
    condition {
      test = "StringEquals"
      variable = "aws:SourceArn"
      values = [true]
    }
  }
  statement {
    sid = "with space"
    actions = ["S3:List*", "s3:Get*", "kms:Decrypt"]
    resources = ["arn:aws:s3:::b/%", "*", "arn:aws:s3:::b/%"]
  }
}
data "aws_iam_policy_document" "generated_91" {
  override_policy_documents = [jsonencode({"Statement": []}), data.aws_iam_policy_document.generated_64.json]
  statement {
    effect = "Deny"
    actions = ["kms:Decrypt", "a:b", "s3:Get*"]
    not_resources = []
    principals {
      type = "AWS"
      identifiers = ["z"]
    }
    dynamic "principals" {
      for_each = [1, 2]
      content {
        type = "Service"
        identifiers = ["arn:aws:iam::111122223333:root"]
      }
    }
    principals {
      type = "*"
      identifiers = ["ec2.amazonaws.com"]
    }
  }
}
data "aws_iam_policy_document" "generated_92" {
  statement {
    sid = "Two"
    not_actions = ["a:B"]
    resources = []
    principals {
      type = "AWS"
      identifiers = []
    }
    not_principals {
      type = "AWS"
      identifiers = ["111122223333"]
    }
    dynamic "principals" {
      for_each = [1, 2]
      content {
        type = "*"
        identifiers = ["Z", "Z", "ec2.amazonaws.com"]
      }
    }
    condition {
      test = "ForAnyValue:StringLike"
      variable = "aws:SourceArn"
      values = ["say \"hi\"\n", true, "say \"hi\"\n"]
    }
    condition {
      test = "StringEquals"
      variable = "s3:prefix"
      values = ["b", "say \"hi\"\n"]
    }
    condition {
      test = "ForAnyValue:StringLike"
      variable = "s3:prefix"
      values = ["a"]
    }
  }
  statement {
    actions = ["s3:GetObject", "ec2:&{odd}"]
    resources = []
    dynamic "not_principals" {
      for_each = [1, 2]
      content {
        type = "AWS"
        identifiers = ["111122223333", "Z"]
      }
    }
    condition {
      test = "StringEquals"
      variable = "aws:SourceArn"
      values = ["a", true, "b"]
    }
    condition {
      test = "ForAnyValue:StringLike"
      variable = "aws:SourceArn"
      values = ["a"]
    }
    condition {
      test = "ForAnyValue:StringLike"
      variable = "aws:SourceArn"
      values = ["home/&{aws:username}", "say \"hi\"\n", 2.5]
    }
  }
}
data "aws_iam_policy_document" "generated_93" {
}
data "aws_iam_policy_document" "generated_94" {
  override_policy_documents = [jsonencode({"Statement": [{"Resource": ["arn:aws:s3:::b", "arn:aws:s3:::b"], "Principal": "*", "Condition": {"ForAnyValue:StringLike": {"aws:SourceArn": 2.5, "k": "v"}}, "Comment": "dropped"}, {"Effect": "", "Resource": "arn:aws:s3:::b/*", "Principal": "*", "Condition": {"StringEquals": {"aws:SourceArn": [], "k": "v"}}}], "Version": "2012-10-17"}), data.aws_iam_policy_document.generated_59.json]
  statement {
    sid = "Two"
    effect = "Deny"
    not_actions = ["a:b", "s3:Get*"]
    resources = ["*"]
  }
}
data "aws_iam_policy_document" "generated_95" {
  source_policy_documents = [jsonencode({"Statement": [{"Effect": "Allow", "Action": [], "Resource": [], "Principal": {"*": "a&{b}"}}, {"Effect": "Deny", "Resource": "*", "Principal": {"*": [], "AWS": ["arn:aws:iam::111122223333:root"]}, "Condition": {"StringEquals": {"s3:prefix": [], "k": "v"}}}], "Version": "2012-10-17", "Id": "first"})]
  dynamic "statement" {
    for_each = { b = 1, a = 2 }
    content {
      sid = "with space${statement.key}"
      effect = null
      actions = ["a:B"]
      condition {
        test = "StringEquals"
        variable = "s3:prefix"
        values = ["a"]
      }
    }
  }
}
data "aws_iam_policy_document" "generated_96" {
  override_policy_documents = [jsonencode({"Statement": [{"Sid": "Two", "Action": "S3:List*"}], "Version": "2008-10-17"}), data.aws_iam_policy_document.generated_48.json]
  statement {
    effect = null
    actions = ["a:B", "S3:List*", "s3:Get*"]
    condition {
      test = "Bool"
      variable = "s3:prefix"
      values = [true, "", "a"]
    }
  }
  dynamic "statement" {
    for_each = ["x", "y"]
    content {
      sid = "Two${statement.key}"
      actions = ["S3:List*", "S3:List*", "a:B"]
      resources = ["*"]
    }
  }
}
data "aws_iam_policy_document" "generated_97" {
  statement {
    sid = ""
    actions = ["sts:AssumeRole", "s3:GetObject"]
    principals {
      type = "*"
      identifiers = ["111122223333", "*", "111122223333"]
    }
    condition {
      test = "StringEquals"
      variable = "s3:prefix"
      values = []
    }
  }
}
data "aws_iam_policy_document" "generated_98" {
  statement {
    sid = "Four"
    effect = "Allow"
    not_actions = ["s3:GetObject", "s3:GetObject", "ec2:&{odd}"]
    resources = ["arn:aws:s3:::b/*", "arn:aws:s3:::b", "arn:aws:s3:::b/%"]
  }
}
data "aws_iam_policy_document" "generated_99" {
  statement {
    sid = "Two"
    not_actions = ["s3:GetObject", "ec2:&{odd}"]
    resources = ["é <&>", "arn:aws:s3:::b"]
  }
  statement {
    sid = "Four"
    effect = null
    actions = ["S3:List*", "s3:GetObject", "s3:GetObject"]
    resources = []
    principals {
      type = "AWS"
      identifiers = ["*"]
    }
    dynamic "principals" {
      for_each = [1, 2]
      content {
        type = "Service"
        identifiers = ["ec2.amazonaws.com", "arn:aws:iam::111122223333:root", "Z"]
      }
    }
    principals {
      type = "AWS"
      identifiers = ["ec2.amazonaws.com"]
    }
    condition {
      test = "Bool"
      variable = "aws:SourceArn"
      values = []
    }
  }
}
